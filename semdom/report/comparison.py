"""Comparing two runs row by row."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from semdom.metrics.statistics import mcnemar_p, paired_interval
from semdom.metrics.summary import summarise
from semdom.report.differences import attack_differences, model_differences
from semdom.report.text import count, share
from semdom.runs.folder import RunFolder
from semdom.runs.marks import Marks, unmarked_rows
from semdom.runs.records import Interval, Result, Summary, is_attacked, is_success

Pair = tuple[Result, Result]
# Models that differ only in their seed really do differ a little, which no test on rows can tell from a fault.
TOLERANCE = 0.01


class PairedTest(NamedTuple):
    """How a rate changed on the same rows, with McNemar's exact test and the interval that agrees with it."""

    rows: int
    before: float
    after: float
    interval: Interval | None
    p: float

    @classmethod
    def of(cls, pairs: Sequence[Pair], counts: Callable[[Result], bool]) -> PairedTest:
        old, new = [counts(row) for row, _ in pairs], [counts(row) for _, row in pairs]
        rows = len(pairs)
        return cls(rows, sum(old) / (rows or 1), sum(new) / (rows or 1), paired_interval(old, new), mcnemar_p(old, new))

    @property
    def difference(self) -> float:
        return self.after - self.before

    @property
    def rose(self) -> bool:
        return self.interval is not None and self.interval[0] > TOLERANCE

    @property
    def fell(self) -> bool:
        return self.interval is not None and self.interval[1] < -TOLERANCE

    @property
    def is_slight(self) -> bool:
        """More than chance, but perhaps within the tolerance."""
        return self.p < 0.05 and not (self.rose or self.fell)

    @property
    def points(self) -> str:
        low, high = self.interval or (-1, 1)
        return f"{100 * self.difference:+.1f} ({100 * low:+.1f} to {100 * high:+.1f})"

    @property
    def text(self) -> str:
        p = "p < 0.001" if self.p < 0.001 else f"p = {self.p:.3f}"
        return f"{self.points}, {p}, {self.rows} rows" if self.rows else "no rows in common"

    def sentence(self, subject: str) -> str:
        verb = "rose from" if self.rose else "fell from" if self.fell else "went from"
        cause = "retraining alone" if self.is_slight else "chance"
        chance = "more than chance explains" if self.rose or self.fell else f"which {cause} could explain"
        rates = f"{share(self.before)} to {share(self.after)}"
        return f"{subject} {verb} {rates} on {count(self.rows)}: {self.points} points, {chance}."


def _keyed(rows: Iterable[Result]) -> Iterator[tuple[tuple[object, ...], Result]]:
    seen: Counter[tuple[str, ...]] = Counter()
    for row in rows:
        texts = tuple(row["original"])
        seen[texts] += 1
        yield (texts, seen[texts]), row


def pair_rows(first: Iterable[Result], second: Iterable[Result]) -> list[Pair]:
    """By their texts, so that rows added to the data since do no harm."""
    others = dict(_keyed(second))
    return [(row, others[key]) for key, row in _keyed(first) if key in others]


def _both_attacked(pairs: Iterable[Pair]) -> list[Pair]:
    return [pair for pair in pairs if all(map(is_attacked, pair))]


def shared_rows(first: RunFolder, second: RunFolder) -> list[Pair]:
    return _both_attacked(pair_rows(first.rows(), second.rows()))


def paired_test(baseline: RunFolder, run: RunFolder, won: Callable[[Result], bool] = is_success) -> PairedTest:
    """How much more often `run`'s attack succeeds, on the rows that both attacked."""
    return PairedTest.of(shared_rows(baseline, run), won)


def _held(row: Result) -> bool:
    return row["status"] == "failed"


class Side(NamedTuple):
    name: str
    summary: Summary
    rows: Sequence[Result]

    @classmethod
    def of(cls, name: str, folder: RunFolder, marks: Marks) -> Side:
        """A run as it stands without the findings that were marked."""
        rows, summary = list(unmarked_rows(folder, marks)), folder.summary()
        return cls(name, summarise(rows, summary) if marks else summary, rows)


@dataclass(repr=False)
class Comparison:
    """A run against a baseline. A row that a model gets wrong unedited counts against it under attack too."""

    baseline: Side
    run: Side

    @cached_property
    def pairs(self) -> list[Pair]:
        """A row without a label is never wrong, so it cannot be set against one that has it."""
        pairs = pair_rows(self.baseline.rows, self.run.rows)
        answered = (pair for pair in pairs if all(row["status"] != "error" for row in pair))
        return [(old, new) for old, new in answered if old["labelled"] == new["labelled"]]

    @cached_property
    def _attackable(self) -> list[Pair]:
        targets = {side.summary["task"]["target"] for side in (self.baseline, self.run)} - {None}

        def has_target(row: Result) -> bool:
            return not targets.isdisjoint([row["label"]] if isinstance(row["label"], str) else row["label"] or ())

        return [pair for pair in self.pairs if not any(map(has_target, pair))]

    @cached_property
    def clean(self) -> PairedTest:
        """Accuracy on the unedited rows."""
        labelled = [pair for pair in self.pairs if pair[0]["labelled"]]
        return PairedTest.of(labelled, lambda row: row["original_prediction"] == row["label"])

    @cached_property
    def under_attack(self) -> PairedTest:
        """The share of rows that are right and stay right under every edit tried."""
        return PairedTest.of(self._attackable, _held)

    @cached_property
    def broken(self) -> PairedTest:
        """The share that an edit breaks, of the rows that both models get right."""
        return PairedTest.of(_both_attacked(self.pairs), is_success)

    @cached_property
    def by_kind(self) -> dict[str, PairedTest]:
        """As `broken`, for each kind of edit that both runs tried."""
        old, new = (side.summary["metrics"]["by_kind"] for side in (self.baseline, self.run))
        pairs = _both_attacked(self.pairs)

        def test(kind: str) -> PairedTest:
            return PairedTest.of(pairs, lambda row: any(finding["kind"] == kind for finding in row["findings"]))

        return {kind: test(kind) for kind in new if kind in old}

    @property
    def newly_broken(self) -> list[Result]:
        return [new for old, new in self._attackable if _held(old) and is_success(new)]

    @property
    def fixed(self) -> list[Result]:
        """The baseline's rows, as they hold the edits that no longer work."""
        return [old for old, new in self._attackable if is_success(old) and _held(new)]

    @property
    def newly_wrong(self) -> list[Result]:
        return [new for old, new in self._attackable if is_attacked(old) and not is_attacked(new)]

    @property
    def newly_right(self) -> list[Result]:
        return [new for old, new in self._attackable if not is_attacked(old) and is_attacked(new)]

    @property
    def worse(self) -> bool:
        return self.clean.fell or self.under_attack.fell

    @cached_property
    def differences(self) -> list[str]:
        """How the attacks differed."""
        old, new = self.baseline.summary, self.run.summary
        differences = attack_differences(old["settings"], new["settings"])
        for tried, other in ((self.baseline, new), (self.run, old)):
            kinds = tried.summary["metrics"]["by_kind"].keys() & other.get("kinds_not_tried", {}).keys()
            differences += [f"{kind} was tried only in {tried.name}" for kind in sorted(kinds)]
        return differences

    @property
    def shares_enough(self) -> bool:
        return 2 * len(self.pairs) > len(self.run.rows)

    @property
    def verdict(self) -> str:
        old, new = self.baseline.name, self.run.name
        if not self.pairs:
            return f"{new} and {old} have no rows in common."
        moves = [
            f"{'more' if test.rose else 'less'} accurate {where}"
            for test, where in ((self.clean, "on unedited text"), (self.under_attack, "under attack"))
            if test.rose or test.fell
        ]
        if self.differences:
            return f"{new} and {old} were attacked differently, so this does not show which model is more robust."
        if not self.worse and any(side.summary["inconclusive"] for side in (self.baseline, self.run)):
            return f"Too little was tested to tell how {new} compares with {old}."
        if not moves:
            return f"{new} is not clearly better or worse than {old}."
        is_mixed = self.worse and (self.clean.rose or self.under_attack.rose)
        standing = "differs from" if is_mixed else "is worse than" if self.worse else "is better than"
        return f"{new} {standing} {old}: {(' but ' if is_mixed else ' and ').join(moves)}."

    @property
    def sentences(self) -> list[str]:
        tests = (("Accuracy on unedited text", self.clean), ("Accuracy under attack", self.under_attack))
        return [test.sentence(subject) for subject, test in tests if test.rows]

    @property
    def notes(self) -> list[str]:
        old, new = self.baseline.summary, self.run.summary
        notes = [f"The attacks differ: {'; '.join(self.differences)}."] if self.differences else []
        if changes := model_differences(old["settings"], new["settings"]):
            notes.append(f"The models' answers were read differently: {'; '.join(changes)}.")
        if old["task"]["has_scores"] != new["task"]["has_scores"]:
            notes.append("Only one of the models gives scores. Without them the search finds less.")
        if len(self.pairs) < max(sizes := (len(self.baseline.rows), len(self.run.rows))):
            notes.append(f"{count(len(self.pairs))} could be compared; the runs have {sizes[0]:,} and {sizes[1]:,}.")
        return notes

    def __repr__(self) -> str:
        return "\n".join([self.verdict, *self.sentences, *self.notes])
