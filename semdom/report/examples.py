"""What a page's script needs to list, filter and mark examples."""

from collections.abc import Iterable, Sequence
from typing import Any

from semdom.report.comparison import Side
from semdom.report.edits import outcome_text, whole_word_edits
from semdom.report.figures import is_rejected, label_names
from semdom.report.overview import kind_name
from semdom.runs.marks import Marks
from semdom.runs.records import Finding, Result
from semdom.task import label_text


def naturalness_order(row: Result, finding: Finding) -> tuple[float, int, int]:
    """Sorts the most natural first; where the recipe makes no estimate, the fewest edits."""
    return -(finding["naturalness"] or 0), len(finding["edits"]), row["id"]


def best_examples(rows: Iterable[Result], most: int) -> list[tuple[Result, Finding]]:
    """The most natural findings, from different rows, taking each kind in turn."""
    found = ((row, finding) for row in rows for finding in row["findings"] if not is_rejected(finding))
    waiting = sorted(found, key=lambda example: naturalness_order(*example))
    chosen: list[tuple[Result, Finding]] = []
    while waiting and len(chosen) < most:
        kinds = [finding["kind"] for _, finding in chosen]
        chosen.append(min(waiting, key=lambda example: kinds.count(example[1]["kind"])))
        waiting = [example for example in waiting if example[0] is not chosen[-1][0]]
    return chosen


def _finding(row: Result, finding: Finding) -> dict[str, Any]:
    edits = whole_word_edits(row["original"], finding["edits"])
    return {
        "kind": finding["kind"],
        "edits": [[edit["field"], edit["start"], edit["end"], edit["new"]] for edit in edits],
        "outcome": outcome_text(row, finding, arrow="→"),
        "confidence": finding["confidence"],
        "order": naturalness_order(row, finding),
        "audit": "audit" in finding and [finding["audit"]["sound"], finding["audit"]["reason"]],
    }


def _row(row: Result) -> dict[str, Any]:
    return {
        "id": row["id"],
        "status": row["status"],
        "reason": row["reason"] if row["status"] != "success" else "",
        "labels": label_names(row) if row["label"] is not None else [],
        "answer": row["original_prediction"] is not None and label_text(row["original_prediction"]),
        "confidence": row["confidence_before"],
        "original": row["original"],
        "findings": [_finding(row, finding) for finding in row["findings"]],
    }


class Browser:
    """Collects the named selections that a page links to, while its template is filled."""

    def __init__(self, runs: Sequence[Side], marks: Marks) -> None:
        self.runs, self.marks = runs, marks
        self.selections: dict[str, dict[str, Any]] = {}

    def select(self, name: str, members: Iterable[tuple[int, int | None]], run: int = 0, highlight: str = "") -> str:
        """`members` are rows' ids, each with the place of a finding, or None for the row as it is."""
        self.selections[name] = {"run": run, "members": list(members), "highlight": highlight}
        return name

    def data(self) -> dict[str, Any]:
        runs = [
            {
                "name": run.name,
                "columns": run.summary["columns"],
                "several": run.summary["task"]["kind"] == "multi",
                "rows": list(map(_row, run.rows)),
            }
            for run in self.runs
        ]
        return {
            "runs": runs,
            "kinds": {kind: kind_name(kind) for run in self.runs for kind in run.summary["metrics"]["by_kind"]},
            "selections": self.selections,
            "marks": sorted(self.marks),
        }
