"""A victim whose true ASR is 50%: every good film can be turned, and no bad one."""

import semdom
from semdom.attacks.candidates import from_table
from semdom.attacks.greedy import Greedy
from semdom.attacks.ranking import by_deletion

THINGS = ["film", "book", "play", "song", "show", "game"]
FILMS = [
    {"text": f"A {word} {thing}.", "label": label}
    for word, label in (("good", "positive"), ("bad", "negative"))
    for thing in THINGS
]
SWAPS = {"good": ["fine"], "bad": ["poor"], **{thing: ["thing"] for thing in THINGS}}


def positive(text):
    text = text.lower()
    return 0.9 if "good" in text else 0.1 if "bad" in text else 0.4


def each(answer):
    return lambda texts: [answer(text) for text in texts]


class _AnyVictim(Greedy):
    needs_scores = needs_english = False


def swapping(tools):
    return _AnyVictim(by_deletion, from_table(lambda word: SWAPS.get(word, [])))


def attack(victim, data=FILMS, out=None, **settings):
    return semdom.attack(victim, data, out, **{"recipe": swapping, "progress": False, "rule_queries": 0, **settings})


def relabelled(names, rows=FILMS):
    return [row | {"label": names[row["label"] == "positive"]} for row in rows]
