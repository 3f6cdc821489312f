"""The audit's own judge. It reads each edit as a habit of writing, a slip, or a rewording, whoever made it."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import islice
from typing import Any, NamedTuple

from rapidfuzz.distance import OSA

from semdom.edits.class_terms import ClassTerms
from semdom.edits.framing import Framing
from semdom.edits.surface import Surface
from semdom.edits.typos import NATURALNESS, Typos, most_typos
from semdom.runs.records import WORDING, Verdict
from semdom.task import Label
from semdom.text.changes import Change
from semdom.text.document import Document, Limits
from semdom.text.edits import Edit
from semdom.text.language import ENGLISH, Language

_SOUND = 0.7
# Commoner than this in running text, it is a word and no slip.
_A_WORD = 3e-6
# The chance that a reader accepts each of these. They were set on read findings in training rows.
_OTHER_SURFACE = 0.8
_OTHER_SLIP = 0.87
_STRAY_CAPITAL = 0.1
_HIDES_THE_WORD = 0.78
_TYPO_TOO_MANY = 0.8
_TWO_SLIPS_IN_A_WORD = 0.4


class Item(NamedTuple):
    """One finding, as a judge is given it."""

    original: list[str]
    edited: list[str]
    label: Label
    edits: list[Edit]


def _bare(text: str) -> str:
    return "".join(filter(str.isalnum, text.casefold()))


def _changes(item: Item) -> Iterator[Change]:
    """An "a" that became "an" is part of the edit after it."""
    article: tuple[Edit, ...] = ()
    for edit in item.edits:
        if {edit.old.lower(), edit.new.lower()} == {"a", "an"} and edit is not item.edits[-1]:
            article = (edit,)
        else:
            yield Change(*edit, WORDING, companions=article)
            article = ()


class EditJudge:
    name = "semdom's check"
    shares_search_check = True

    def __init__(self, language: Language, terms: ClassTerms) -> None:
        self.language, self.terms, self.typos = language, terms, Typos(language)
        self.habits = [Surface(language), *([Framing(language, terms)] if language.framing else [])]

    @cached_property
    def _wording(self) -> Any:
        from semdom.edits.wording.model import wording_model

        return wording_model()

    def _as_typo(self, old: str, new: str) -> float | None:
        """None if the new text is no slip: it is far from the old, or a word in its own right."""
        has_stray_capital = not old.isupper() and sum(map(str.isupper, new)) > sum(map(str.isupper, old))
        old, new = old.lower(), new.lower()
        distance = OSA.distance(old, new, score_cutoff=2)
        if " " in old or not old or not new or distance > 2 or self.language.frequency(new) > _A_WORD:
            return None
        if has_stray_capital:
            return _STRAY_CAPITAL
        if distance == 2:
            return _TWO_SLIPS_IN_A_WORD
        if not self.typos.is_readable(old, new, self.typos.rivals(old)):
            return _HIDES_THE_WORD
        return NATURALNESS if any(new == typo for _, _, typo in self.typos.slips(old)) else _OTHER_SLIP

    def _without_model(self, document: Document, item: Item) -> tuple[dict[str, float], list[Change]]:
        """What each fault costs in log chance, and the edits that are rewordings."""
        touched = [(edit.field, document.passage_at(edit.field, edit.start)) for edit in item.edits]
        near = document.narrowed(list(dict.fromkeys(touched)))
        usual = {change.edits[-1]: change.naturalness for source in self.habits for change in source.changes(near)}
        costs: dict[str, float] = defaultdict(float)
        rewordings, typos = [], 0
        for change in _changes(item):
            lost_space = change.new == change.old.replace(" ", "") and self.typos.may_lose_its_space(change.old)
            if chance := usual.get(change.edits[-1]):
                costs["unusual writing"] -= math.log(chance)
            elif _bare(change.old) == _bare(change.new) and not lost_space:
                costs["unusual writing"] -= math.log(_OTHER_SURFACE)
            elif chance := NATURALNESS if lost_space else self._as_typo(change.old, change.new):
                typos += 1
                costs["typos that people do not make"] -= math.log(chance)
                costs["too many typos"] -= math.log(_TYPO_TOO_MANY) * (typos > most_typos(document.length))
            elif self.terms.changes_class(change.old, change.new, item.label):
                costs["it names another class"] = math.inf
            else:
                rewordings.append(change)
        return costs, rewordings

    def _can_read(self, change: Change) -> bool:
        return self.language.code == ENGLISH and all(0 < len(_bare(text)) <= 80 for text in (change.old, change.new))

    def __call__(self, items: Sequence[Item]) -> list[Verdict]:
        documents = [Document(item.original, Limits(range(len(item.original))), item.label) for item in items]
        sorted_out = list(map(self._without_model, documents, items, strict=True))
        asked = [
            (document, change)
            for document, (_, rewordings) in zip(documents, sorted_out, strict=True)
            for change in filter(self._can_read, rewordings)
        ]
        chances = iter(self._wording.judge(asked) if asked else ())
        verdicts: list[Verdict] = []
        for costs, rewordings in sorted_out:
            readable = list(filter(self._can_read, rewordings))
            for chance in islice(chances, len(readable)):
                costs["the wording changes the meaning or reads badly"] -= math.log(chance + 1e-4)
            score = round(math.exp(-sum(costs.values())), 4)
            if score < _SOUND:
                verdicts.append({"sound": False, "reason": max(costs, key=costs.__getitem__), "score": score})
            elif len(readable) < len(rewordings):
                why = "words were added or cut" if self.language.code == ENGLISH else f"wording in {self.language.name}"
                verdicts.append({"sound": None, "reason": f"cannot judge: {why}", "score": None})
            else:
                verdicts.append({"sound": True, "reason": "sound", "score": score})
        return verdicts
