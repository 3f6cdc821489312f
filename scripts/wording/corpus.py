"""Reading corpus/, whose records point into public data by row number, and the data that people labelled."""

import gzip
import json
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from semdom.text.edits import find_edits
from semdom.text.inflection import inflect
from semdom.text.tagging import penn_tag

FOLDER = Path(__file__).resolve().parents[2] / "corpus"
OWN = "model-written"


class Labelled(NamedTuple):
    """One edit of one text. `accepted` is the share of its judges who would write it."""

    source: str
    text: str
    start: int
    end: int
    new: str
    accepted: float

    @property
    def old(self) -> str:
        return self.text[self.start : self.end]


@cache
def public_rows(data_dir: Path, name: str) -> list[dict[str, Any]]:
    with gzip.open(data_dir / f"{name}.jsonl.gz") as lines:
        return list(map(json.loads, lines))


def text_of(data_dir: Path, record: dict[str, Any]) -> str:
    row = record if "text" in record else public_rows(data_dir, record["data"])[record["row"]]
    return row.get("text") or row["hypothesis"]


def model_labelled(data_dir: Path, name: str) -> Iterator[Labelled]:
    """rewordings.jsonl, whose edits are all good, or verdicts.jsonl, whose edits end in 1 or 0."""
    path = FOLDER / f"{name}.jsonl"
    for record in map(json.loads, path.read_text(encoding="utf-8").splitlines() if path.exists() else ()):
        text = text_of(data_dir, record)
        for start, end, new, *verdict in record["edits"]:
            yield Labelled(record.get("data", OWN), text, start, end, new, verdict[0] if verdict else 1)


def people_labelled(data_dir: Path, name: str) -> Iterator[Labelled]:
    """SWORDS, ProLex or CoInCo. The last has no total, so its votes are given as they are."""
    for row in public_rows(data_dir, name):
        lemma, start = row["substitute"].lower(), row["offset"]
        new = lemma if "prolex" in name else inflect(lemma, penn_tag(row["target"]))
        if new and new != row["target"].lower() and row["context"].startswith(row["target"], start):
            share = row["votes_yes"] / (row["votes_total"] or 1)
            yield Labelled(name, row["context"], start, start + len(row["target"]), new, share)


def herel_edits(data_dir: Path) -> Iterator[Labelled]:
    """The attacks of one edit. `meaning` is from 1 to 4, and 3 means that it was kept."""
    for row in public_rows(data_dir, "human_herel"):
        edits = find_edits(row["original"], row["edited"])
        if len(edits) == 1 and edits[0].old.isalpha() and edits[0].new.isalpha():
            share = sum(rating >= 3 for rating in row["meaning"]) / len(row["meaning"])
            yield Labelled("human_herel", row["original"], edits[0].start, edits[0].end, edits[0].new, share)


def grades() -> Iterator[tuple[str, str, int]]:
    """Each (phrase, substitute, grade). A line is like `dull: A boring, tedious | C blunt | D slow`."""
    for line in (FOLDER / "grades.txt").read_text(encoding="utf-8").splitlines():
        phrase, _, groups = line.partition(": ")
        for group in groups.split(" | "):
            yield from ((phrase, new, "DCBA".index(group[0]) + 1) for new in group[2:].split(", "))


def lexicon(name: str) -> Iterator[tuple[str, str, list[str]]]:
    """Each (phrase, part of speech, substitutes). A substitute that fits nearly everywhere ends in "!"."""
    for line in (FOLDER / f"{name}.txt").read_text(encoding="utf-8").splitlines():
        head, _, substitutes = line.partition(": ")
        phrase, _, part = head.rpartition(" ")
        yield phrase, part, substitutes.split(", ")
