"""Gathering what the corpus says for each pair of a phrase and a substitute."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path

import lemminflect

from scripts.wording.corpus import grades, lexicon, model_labelled, people_labelled
from semdom.edits.wording.table import LONGEST_PHRASE, key_of
from semdom.text.document import Document
from semdom.text.words import find_words

# By (phrase, substitute), the fields of an Entry.
Evidence = dict[tuple[str, str], Counter[str]]
_FORMS = {"v": ("VBZ", "VBD", "VBN", "VBG"), "n": ("NNS",), "a": ("JJR", "JJS")}
_PHRASE = re.compile(r"[a-z]+(?:[ '-][a-z]+)*")


def _inflected(phrase: str, tag: str) -> str | None:
    """A verb phrase inflects its first word, and a noun phrase its last or the one before "of"."""
    words = phrase.split()
    place = 0 if tag.startswith("VB") else words.index("of") - 1 if "of" in words else -1
    forms = lemminflect.getInflection(words[place], tag, inflect_oov=False)
    if not forms or (tag.startswith("JJ") and len(words) > 1):
        return None
    words[place] = forms[0]
    return " ".join(words)


def _lexicon_pairs(name: str) -> Iterator[tuple[str, str, int, bool, bool]]:
    """Each (phrase, substitute, rank, is safe, is inflected)."""
    for phrase, part, substitutes in lexicon(name):
        for rank, marked in enumerate(substitutes, start=1):
            new, safe = key_of(marked.rstrip("!")), marked.endswith("!")
            yield phrase, new, rank, safe, False
            for tag in _FORMS.get(part, ()):
                if (old_form := _inflected(phrase, tag)) and (new_form := _inflected(new, tag)):
                    yield old_form, new_form, rank, safe, True


def _phrases_in(text: str) -> set[str]:
    words = Document([text]).words[0]
    return {
        key_of(text[first.start : last.end])
        for number, first in enumerate(words)
        for last in words[number : number + LONGEST_PHRASE]
    }


def gather(data_dir: Path) -> Evidence:
    evidence: Evidence = defaultdict(Counter)
    plain = set()
    for name, listed in (("lexicon", "listed"), ("opinions", "varied")):
        for old, new, rank, safe, is_inflected in _lexicon_pairs(name):
            for pair, side in (((old, new), ""), ((new, old), "_back")):
                evidence[pair] |= {listed + side: round(1 / rank, 2), f"safe{side}": int(safe)}  # type: ignore[dict-item]
                plain.update([] if is_inflected else [pair])
    for pair, fields in evidence.items():
        fields["inflected"] = pair not in plain
    rewordings = list(model_labelled(data_dir, "rewordings"))
    for each in rewordings:
        evidence[key_of(each.old), key_of(each.new)]["written"] += 1
        evidence[key_of(each.new), key_of(each.old)]["written_back"] += 1
    for each in people_labelled(data_dir, "human_coinco_train"):
        if each.accepted >= 2 or (key_of(each.old), each.new) in evidence:
            evidence[key_of(each.old), each.new]["people"] += int(each.accepted)
    for old, new, grade in grades():
        evidence[old, new]["grade"] = grade
    for (old, new), fields in evidence.items():
        fields["grade_back"] = evidence.get((new, old), Counter())["grade"]
    occurrences = Counter(phrase for text in {each.text for each in rewordings} for phrase in _phrases_in(text))
    for (old, _), fields in evidence.items():
        fields["occurrences"] = occurrences[old]
    return {
        (old, new): fields
        for (old, new), fields in evidence.items()
        if old != new and _PHRASE.fullmatch(old) and _PHRASE.fullmatch(new) and len(find_words(old)) <= LONGEST_PHRASE
    }
