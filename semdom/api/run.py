"""A finished run."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from semdom.report import overview
from semdom.report.text import plain
from semdom.runs.folder import RunFolder
from semdom.runs.records import Result, is_success


class Run:
    """A finished run folder."""

    def __init__(self, path: Run | str | Path) -> None:
        self.folder: RunFolder = RunFolder(path.path if isinstance(path, Run) else path)
        self.path: Path = self.folder.path
        self.summary = self.folder.summary()
        self.metrics = self.summary["metrics"]

    def rows(self) -> Iterator[Result]:
        return self.folder.rows()

    def successes(self) -> list[Result]:
        return list(filter(is_success, self.rows()))

    def _repr_html_(self) -> str:
        from semdom.report.page import notebook_html

        return notebook_html(self.summary, self.rows())

    def __repr__(self) -> str:
        lines = [overview.title(self.summary), *overview.sentences(self.summary), overview.audit_sentence(self.summary)]
        return "\n".join([f"Run({str(self.path)!r})", *map(plain, filter(None, [*lines, *self.summary["notes"]]))])


def named_runs(paths: Sequence[Path]) -> dict[str, Run]:
    """Runs by their folders' names, or by their paths where those are alike."""
    distinct = len({path.resolve().name for path in paths}) == len(paths)
    return {path.resolve().name if distinct else str(path): Run(path) for path in paths}
