"""semdom.replay"""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from semdom.api.gate import Gate
from semdom.api.run import Run
from semdom.attacks.settings import as_entries
from semdom.data.spreadsheet import write_csv
from semdom.judging.replay import replay_run
from semdom.ownership import require_replaceable
from semdom.task import label_text
from semdom.victims.loading import load_victim

_PURPOSE = "a replay"
_COLUMNS = ["id", "verdict", "label", "prediction", "original", "adversarial", "kind"]


def replay(
    run: Run | str | Path,
    victim: Any,
    *,
    labels: Any = (),
    threshold: Any = (),
    out: str | Path | None = None,
    fail_above: float | str | None = None,
    junit: str | Path | None = None,
    marks: str | Path | None = None,
) -> dict[str, Any]:
    """Put a run's findings to another victim, under the run's own labels, thresholds and target unless given.

    Returns `counts`, `rate`, `interval`, `by_kind`, `notes`, `inconclusive` and `rows`. With `fail_above`, a model
    that does not pass raises GateFailure.
    """
    gate, folder = Gate(fail_above, junit=junit, marks=marks), Run(run).folder
    marked, table = gate.marks(folder), Path(out).expanduser() if out else None
    if table:
        require_replaceable(table, _PURPOSE)
    loaded = load_victim(str(victim) if isinstance(victim, Path) else victim)
    replayed = replay_run(folder, loaded, marked, as_entries(labels), as_entries(threshold))
    if table:
        write_csv(table, _COLUMNS, _lines(replayed), _PURPOSE)
    gate.judge_replay(replayed).enforce(replayed)
    return replayed


def _lines(replayed: Mapping[str, Any]) -> Iterator[list[Any]]:
    for row in replayed["rows"]:
        for finding in row["findings"]:
            prediction = "" if finding["prediction"] is None else label_text(finding["prediction"])
            texts = [" | ".join(row["original"]), " | ".join(finding["adversarial"])]
            yield [row["id"], finding["verdict"], label_text(row["label"]), prediction, *texts, finding["kind"]]
