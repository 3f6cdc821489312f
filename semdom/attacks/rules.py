"""Turning findings into rules, and trying each on all the rows that it applies to."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import islice
from typing import Any, Literal, NamedTuple

from semdom.edits.source import Source
from semdom.metrics.statistics import rate_of
from semdom.runs.records import FRAMING, TYPOS, Result, Rule, is_attacked
from semdom.task import Answer, Fields, Goal, Task, as_label
from semdom.text.changes import Change
from semdom.text.document import Document, Limits
from semdom.victims.checks import confirmations

_MOST_RULES = 40
# Fewer rows than this give no rate worth showing.
_FEWEST_ROWS = 3
# A rule that applies to most rows, as a greeting does, would use up the queries; so only some of those are tried.
_MOST_BROAD, _BROAD_SHARE = 4, 0.25
_CHUNK = 256


class Pattern(NamedTuple):
    kind: str
    old: str
    new: str
    place: Literal["anywhere", "start", "end"] = "anywhere"

    @property
    def text(self) -> str:
        if self.place != "anywhere":
            change = f"'{self.old}' written '{self.new}'" if self.old and self.new else f"'{self.new}' added"
            return f"{change if self.new else f'{self.old!r} left out'} at the {self.place}"
        if self.new in ("upper", "lower") and not self.old:
            return "written in capitals" if self.new == "upper" else "written in lower case"
        return f"'{self.old}' written '{self.new}'" if self.new else f"'{self.old}' left out"


def pattern_of(kind: str, text: str, end: int, old: str, new: str) -> Pattern:
    """What is the same about an edit in any row."""
    at_end = end >= len(text.rstrip())
    if kind == FRAMING:
        added = new.lower().removesuffix(old.lower()).strip(" ¿¡")
        return Pattern(kind, "", added.lstrip(".? ").capitalize(), "end" if at_end else "start")
    if old.lower() == new.lower():
        return Pattern(kind, "", "upper" if new.isupper() else "lower") if " " in old else Pattern(kind, old, new)
    place: Any = "end" if at_end and not any(map(str.isalnum, old + new)) else "anywhere"
    return Pattern(kind, old.lower().strip() or old, new.lower().strip(), place)


def _found_patterns(rows: Sequence[Result]) -> dict[Pattern, float]:
    """Each edit of a finding counts as its share of that finding."""
    counts: dict[Pattern, float] = defaultdict(float)
    for row in rows:
        for finding in row["findings"]:
            for edit in finding["edits"]:
                text = row["original"][edit["field"]]
                pattern = pattern_of(finding["kind"], text, edit["end"], edit["old"], edit["new"])
                counts[pattern] += 1 / len(finding["edits"]) ** 2
    return counts


class RuleTester:
    """`ask` gives each input's answer, already read into the task's classes, or the victim's error."""

    def __init__(
        self,
        sources: Mapping[str, Source],
        task: Task,
        limits: Limits,
        ask: Callable[[Sequence[Fields]], Sequence[Answer | str]],
        noisy: bool = False,
    ) -> None:
        self.sources, self.task, self.limits, self.ask = sources, task, limits, ask
        self.repeats = confirmations(noisy, task.has_scores) if noisy else 1

    def _applications(self, rows: Sequence[Result], found: Mapping[Pattern, float]) -> dict[Pattern, list[Any]]:
        """For each pattern, the (row, document, change) of its first place in each row."""
        places: dict[Pattern, dict[int, Any]] = defaultdict(dict)
        sources = [source for kind, source in self.sources.items() if any(each.kind == kind for each in found)]
        for row in rows:
            document = Document(row["original"], self.limits, as_label(row["label"] or ""))
            for source in sources:
                for change in filter(document.allows_one, source.changes(document)):
                    pattern = pattern_of(change.kind, document.fields[change.field], change.end, change.old, change.new)
                    if pattern in found:
                        places[pattern].setdefault(row["id"], (row, document, change))
        return {pattern: list(each.values()) for pattern, each in places.items() if len(each) >= _FEWEST_ROWS}

    def _natural(self, kind: str, uses: list[tuple[Result, Document, Change]]) -> list[tuple[Result, Document, Change]]:
        source = self.sources[kind]
        verdicts = source.judge([(document, change) for _, document, change in uses])
        return [use for use, verdict in zip(uses, verdicts, strict=True) if verdict >= (source.least_naturalness or 0)]

    def _broken(self, uses: list[tuple[Result, Document, Change]]) -> Iterator[tuple[int, bool]]:
        """Each row's id, and whether it broke every time that it was asked. Rows that raise are left out."""
        waiting = iter(uses)
        while chunk := list(islice(waiting, _CHUNK)):
            inputs = [document.render([change]) for _, document, change in chunk]
            for (row, document, _), *answers in zip(
                chunk, *(self.ask(inputs) for _ in range(self.repeats)), strict=True
            ):
                decision = as_label(row["original_prediction"] or "")
                first = Answer({}, (decision,) if isinstance(decision, str) else decision)
                goal = Goal(self.task, document.label or (), first)
                if all(isinstance(answer, Answer) for answer in answers):
                    yield row["id"], all(goal.judge(answer).success for answer in answers)

    def rules(self, results: Iterator[Result], budget: int) -> tuple[list[Rule], int]:
        """The rules that broke anything, by rows broken, and the queries that they took."""
        rows = list(filter(is_attacked, results))
        found = _found_patterns(rows)
        applications = self._applications(rows, found)
        rules: list[Rule] = []
        spent = broad = 0
        for pattern in sorted(applications, key=lambda pattern: (-found[pattern], -len(applications[pattern]))):
            is_broad = len(applications[pattern]) > _BROAD_SHARE * len(rows)
            too_dear = spent + self.repeats * len(applications[pattern]) > budget
            # One misspelling of a word stands for the others.
            is_repeat = any(
                (pattern.kind, pattern.old) == (TYPOS, rule["old"]) for rule in rules if rule["kind"] == TYPOS
            )
            if too_dear or is_repeat or (is_broad and broad >= _MOST_BROAD) or len(rules) >= _MOST_RULES:
                continue
            uses = self._natural(pattern.kind, applications[pattern])
            outcomes = dict(self._broken(uses)) if len(uses) >= _FEWEST_ROWS else {}
            spent, broad = spent + self.repeats * len(uses) * bool(outcomes), broad + is_broad
            if broken := [number for number, broke in outcomes.items() if broke]:
                named: Any = pattern._asdict() | {"text": pattern.text, "tried": list(outcomes), "broken": broken}
                rules.append(named | rate_of(len(broken), len(outcomes)))
        return sorted(rules, key=lambda rule: (-rule["hits"], rule["rows"])), spent
