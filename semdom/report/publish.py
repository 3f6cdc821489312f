"""Writing a run's summary, logs and page from its rows."""

from typing import Any

from pytorch_lightning.loggers import CSVLogger, Logger

from semdom.attacks.folder import RunFolder
from semdom.metrics.summary import summarise
from semdom.report.page import Shown, write_page


def publish(folder: RunFolder, facts: dict[str, Any], logger: Logger | None = None) -> None:
    """`facts` is what the rows cannot tell: settings, timing, and the judges if there was an audit."""
    summary = facts | summarise(folder.rows(), audited="audit" in facts)
    logger = logger or CSVLogger(folder.path, name="logs")
    figures = summary["metrics"] | summary.get("quality", {}).get("means", {}) | {"seconds": summary["seconds"]}
    logger.log_metrics({name: value for name, value in figures.items() if isinstance(value, int | float)}, step=0)
    logger.finalize("success")
    write_page(folder.path / "report.html", [Shown(folder.path.resolve().name, folder, summary)])
    folder.write_summary(summary)  # last, as it marks the run finished
