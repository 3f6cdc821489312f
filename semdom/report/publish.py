"""Writing a run's summary, logs and page from its rows."""

import csv
from itertools import count
from pathlib import Path
from typing import Any

from semdom.metrics.summary import summarise
from semdom.report.page import write_report
from semdom.runs.folder import RunFolder
from semdom.runs.records import Summary


def _log_csv(logs: Path, figures: dict[str, float]) -> None:
    """As Lightning's CSVLogger would, whose import takes longer than many a run."""
    folder = next(path for number in count() if not (path := logs / f"version_{number}").exists())
    folder.mkdir(parents=True)
    with (folder / "metrics.csv").open("w", newline="") as file:
        csv.writer(file).writerows(zip(*sorted((figures | {"step": 0}).items()), strict=True))


def publish(folder: RunFolder, facts: Summary, logger: Any = None) -> None:
    """`facts` is what the rows cannot tell: settings, timing, rules, and the judge if there was an audit."""
    folder.require_own_report(facts)
    summary = summarise(folder.rows(), facts)
    values = {**summary["metrics"], **summary.get("quality", {}).get("means", {}), "seconds": summary["seconds"]}
    figures: dict[str, float] = {name: value for name, value in values.items() if isinstance(value, int | float)}
    if logger:
        logger.log_metrics(figures, step=0)
        logger.finalize("success")
    else:
        _log_csv(folder.path / "logs", figures)
    write_report(folder, summary)
    folder.write_summary(summary)  # last, as it marks the run finished
