"""Deciding whether a run or a replay passes in CI."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

from semdom.api.run import Run
from semdom.data.examples import Example
from semdom.errors import SemdomError
from semdom.judging.replay import STILL_BREAKS
from semdom.ownership import require_replaceable
from semdom.report.comparison import Comparison, PairedTest, Side
from semdom.report.differences import attack_differences
from semdom.report.edits import example_line
from semdom.report.junit import JUNIT, Check, write_junit
from semdom.report.text import count, plain, rate_text
from semdom.runs.folder import RunFolder
from semdom.runs.marks import Marks, read_marks
from semdom.runs.records import Rate, Result

_EXAMPLES = 10
_ENOUGH = "enough was tested"


class GateFailure(AssertionError):
    """The model did not pass. `result` is what the call would have returned."""

    result: Any = None


class TooLittleTested(GateFailure, SemdomError):
    """The gate could neither pass nor fail the model."""


def read_rate(given: float | str) -> float:
    try:
        value = float(str(given).removesuffix("%")) / (100 if str(given).endswith("%") else 1)
    except ValueError:
        value = -1
    if not 0 <= value <= 1:
        raise SemdomError(f"{given!r} is not a rate. Give a fraction such as 0.2, or a percentage such as 20%.")
    return value


class Verdict(NamedTuple):
    checks: list[Check]
    comparison: Comparison | None = None

    def enforce(self, result: Any = None) -> None:
        """A failure stands even if little was tested."""
        __tracebackhide__ = True  # pytest then shows the user's line
        for outcome, kind, lead in (
            ("failure", GateFailure, "The gate failed."),
            ("error", TooLittleTested, "The gate cannot pass."),
        ):
            if failed := [check for check in self.checks if check.outcome == outcome]:
                failure = kind(plain(" ".join([lead, *(check.message for check in failed)])))
                failure.result = result
                for example in failed[0].examples:
                    failure.add_note(plain(example))
                raise failure


class Gate:
    """Making one checks what can be checked before any long work."""

    def __init__(
        self,
        fail_above: float | str | None = None,
        baseline: Run | str | Path | None = None,
        junit: str | Path | None = None,
        marks: str | Path | None = None,
    ) -> None:
        self.limit = None if fail_above is None else read_rate(fail_above)
        self.baseline = None if baseline is None else Run(baseline)
        self.junit = None if junit is None else Path(junit).expanduser()
        self.marks_file = marks
        if self.junit:
            require_replaceable(self.junit, JUNIT)

    @property
    def can_fail(self) -> bool:
        return self.limit is not None or self.baseline is not None

    def marks(self, folder: RunFolder) -> Marks:
        return read_marks(self.marks_file, folder, *([self.baseline.folder] if self.baseline else []))

    def require_comparable(self, folder: RunFolder, settings: Mapping[str, Any], rows: Sequence[Example]) -> None:
        """Refuse marks or a baseline that the run about to start could not be judged with."""
        self.marks(folder)
        if not (baseline := self.baseline):
            return
        if baseline.path.resolve() == folder.path.resolve():
            raise SemdomError(f"{folder.path} cannot be its own baseline. Attack the new model into a new folder.")
        if baseline.summary["inconclusive"]:
            raise SemdomError(f"Too little was tested in {baseline.path} for it to be a baseline: see its report.")
        if differences := attack_differences(baseline.summary["settings"], settings):
            raise SemdomError(
                f"The baseline {baseline.path} was attacked differently: {'; '.join(differences)}. "
                "Use its settings, or attack the old model again with these."
            )
        known = Counter(tuple(row["original"]) for row in baseline.rows() if row["status"] != "error")
        if 2 * (shared := (known & Counter(row.fields for row in rows)).total()) <= len(rows):
            raise SemdomError(
                f"The baseline {baseline.path} has only {shared:,} of the {count(len(rows))} to be attacked. "
                "Use its --data, --n and --seed, or attack the old model again on these rows."
            )

    def judge(self, run: Run) -> Verdict:
        if not self.can_fail and not self.junit:
            return Verdict([])
        marks = self.marks(run.folder)
        new = Side.of("The new model", run.folder, marks)
        comparison = Comparison(Side.of("the baseline", self.baseline.folder, marks), new) if self.baseline else None
        return self._conclude("semdom.attack", Verdict(list(self._checks(new, comparison, marks)), comparison))

    def _checks(self, new: Side, comparison: Comparison | None, marks: Marks) -> Iterator[Check]:
        metrics, doubts = new.summary["metrics"], new.summary["notes"] if new.summary["inconclusive"] else []
        if comparison and (comparison.differences or not comparison.shares_enough):
            doubts = [*doubts, *comparison.notes]
        yield self._enough(doubts, f"{metrics['attacked']:,} of {count(metrics['rows'])} were attacked.")
        rate: Rate = {
            "hits": metrics["success"],
            "rows": metrics["attacked"],
            "rate": metrics["asr"],
            "interval": metrics["asr_interval"],
        }
        subject = "Leaving out the marked findings, edits break" if marks else "Edits break"
        yield self._within_limit("all edits", subject, rate, _finding_lines(new.rows))
        if comparison:
            yield _no_worse("accuracy on unedited text", comparison.clean, comparison.newly_wrong)
            lost = [*comparison.newly_broken, *comparison.newly_wrong]
            yield _no_worse("accuracy under attack", comparison.under_attack, lost)
        for kind, rates in metrics["by_kind"].items():
            subject = f"Edits of the kind '{kind}' break"
            check = self._within_limit(kind, subject, rates, _finding_lines(new.rows, kind))
            # Kinds say where a model got worse, but cannot fail it: each further test would add false alarms.
            if comparison and (change := comparison.by_kind.get(kind)) and change.rows:
                is_cause = comparison.under_attack.fell and change.rose
                message = f"{check.message} {change.sentence('Where both models are right, that share')}"
                check = check._replace(outcome="failure" if is_cause else check.outcome, message=message)
            yield check
        for kind, why in new.summary.get("kinds_not_tried", {}).items():
            yield Check(kind, "skipped", why)

    def judge_replay(self, replayed: Mapping[str, Any]) -> Verdict:
        def lines(kind: str | None) -> Iterator[str]:
            for row in replayed["rows"]:
                for finding in row["findings"]:
                    if finding["verdict"] == STILL_BREAKS and kind in (None, finding["kind"]):
                        yield example_line(row, finding)

        rate: Any = {**replayed, "hits": replayed["counts"][STILL_BREAKS], "rows": replayed["judged"]}
        doubts = replayed["notes"] if replayed["inconclusive"] else []
        checks = [
            self._enough(doubts, f"{replayed['judged']:,} of {count(len(replayed['rows']))} could be replayed."),
            self._within_limit("all edits", "The old findings still break", rate, lines(None)),
        ]
        for kind, rates in replayed["by_kind"].items():
            subject = f"Those of the kind '{kind}' still break"
            check = self._within_limit(kind, subject, rates, lines(kind))
            # A kind has rows of its own here, so it can be above a limit that the whole keeps.
            checks.append(check if checks[1].outcome == "failure" else check._replace(outcome="passed"))
        return self._conclude("semdom.replay", Verdict(checks))

    def _enough(self, doubts: Sequence[str], otherwise: str) -> Check:
        if not doubts:
            return Check(_ENOUGH, "passed", otherwise)
        return Check(_ENOUGH, "error" if self.can_fail else "skipped", " ".join(doubts))

    def _within_limit(self, name: str, subject: str, rate: Rate, examples: Iterable[str]) -> Check:
        if rate["rate"] is None:
            return Check(name, "skipped", "No row was tested.")
        message, shown = f"{subject} {rate_text(rate)}", list(islice(examples, _EXAMPLES))
        if self.limit is not None and rate["rate"] > self.limit:
            return Check(
                name, "failure", f"{message}: {rate['rate']:.1%} is above the limit of {self.limit:.1%}.", shown
            )
        return Check(name, "passed", f"{message}.", shown)

    def _conclude(self, suite: str, verdict: Verdict) -> Verdict:
        if self.junit:
            write_junit(self.junit, suite, verdict.checks)
        return verdict


def _no_worse(name: str, change: PairedTest, lost: Sequence[Result]) -> Check:
    if not change.rows:
        return Check(name, "skipped", "No rows could be compared.")
    examples = [example_line(row, row) for row in lost[:_EXAMPLES]]
    return Check(name, "failure" if change.fell else "passed", change.sentence(name.capitalize()), examples)


def _finding_lines(rows: Iterable[Result], kind: str | None = None) -> Iterator[str]:
    for row in rows:
        if finding := next((finding for finding in row["findings"] if kind in (None, finding["kind"])), None):
            yield example_line(row, finding)
