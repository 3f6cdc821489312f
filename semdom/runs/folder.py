"""A run folder: settings, results written row by row, and the summary."""

import json
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from semdom.errors import SemdomError
from semdom.files import read_json, replacing, write_json
from semdom.ownership import adopt, require_replaceable
from semdom.runs.records import Result, Summary
from semdom.runs.upgrade import upgraded_facts, upgraded_row
from semdom.task import Task

FORMAT_VERSION = 2
REPORT = "a run's report"


def _whole_lines(path: Path) -> Iterator[tuple[int, Result]]:
    """Offsets and rows. A last line that a kill or a full disk cut short is not a row."""
    with path.open("rb") as file:
        offset = 0
        for number, line in enumerate(file, start=1):
            try:
                if line.strip():
                    yield offset, upgraded_row(json.loads(line))
            except ValueError as error:
                if line.endswith(b"\n"):
                    raise SemdomError(f"Line {number} of {path} is damaged. Delete it to redo that row.") from error
            offset += len(line)


class RunFolder:
    def __init__(self, path: str | Path) -> None:
        self.path = Path(path).expanduser()
        self.results = self.path / "results.jsonl"
        self.settings_file = self.path / "settings.json"
        self.summary_file = self.path / "summary.json"
        self.report = self.path / "report.html"

    def mutex(self) -> FileLock:
        """Held briefly by each rank while it reads or merges the others' files."""
        return FileLock(self.path / ".mutex")

    @contextmanager
    def at_work(self, rank: int) -> Iterator[None]:
        """Keeps other ranks from merging. Every row may be stored already, while this one retries its errors."""
        with ExitStack() as stack:
            with self.mutex():
                stack.enter_context(FileLock(self.path / f".at-work-{rank}"))
            yield

    def is_idle(self) -> bool:
        """Whether no rank is at work. Ask with the mutex held."""
        try:
            for path in self.path.glob(".at-work-*"):
                with FileLock(path, timeout=0):
                    pass
        except Timeout:
            return False
        return True

    def _read(self, path: Path) -> Any:
        content = read_json(path)
        version = content.get("format_version") if isinstance(content, dict) else None
        if isinstance(version, int) and version > FORMAT_VERSION:
            raise SemdomError(f"{self.path} has run format {version}. Upgrade semdom to read it.")
        if not isinstance(version, int) or not {"settings", "columns"} <= content.keys():
            raise SemdomError(f"{path} was not written by a semdom attack. Use another folder.")
        return upgraded_facts(content)

    def saved_facts(self) -> Summary | None:
        """What the run was started with, or None if it is new. A folder with files of others is refused."""
        if self.settings_file.exists():
            facts = self._read(self.settings_file)
            self.require_own_report(facts)
            return facts
        for path in (*self._parts(), self.summary_file):
            if path.exists():
                raise SemdomError(f"{self.path} holds {path.name} but no settings.json. Use a new folder.")
        require_replaceable(self.report, REPORT)
        return None

    def require_own_report(self, facts: Summary) -> None:
        if facts.get("format_version") == 1 and self.summary_file.exists():
            adopt(self.report, REPORT)
        require_replaceable(self.report, REPORT)

    def write_facts(self, facts: Summary) -> None:
        write_json(self.settings_file, {**facts, "format_version": FORMAT_VERSION})

    def summary(self) -> Summary:
        if not self.summary_file.exists():
            raise SemdomError(f"{self.path} is not a finished run: it has no summary.json.")
        return self._read(self.summary_file)

    def task(self) -> Task:
        return Task(**self.summary()["task"])

    def _parts(self) -> list[Path]:
        return [path for path in (self.results, *sorted(self.path.glob("results.rank-*.jsonl"))) if path.exists()]

    def rows(self) -> Iterator[Result]:
        return (row for _, row in _whole_lines(self.results))

    def stored_rows(self) -> Iterator[Result]:
        """The rows of every rank, finished or not. A row that was tried again comes twice."""
        return (row for part in self._parts() for _, row in _whole_lines(part))

    @contextmanager
    def appender(self, rank: int) -> Iterator[Callable[[Result], None]]:
        path = self.path / f"results.rank-{rank}.jsonl" if rank else self.results
        with path.open("ab+") as file:
            file.seek(0)
            last = b"\n"
            for line in file:
                last = line
            if not last.endswith(b"\n"):
                try:
                    json.loads(last)
                    file.write(b"\n")
                except ValueError:
                    file.truncate(file.tell() - len(last))

            def append(row: Result) -> None:
                file.write(json.dumps(row).encode() + b"\n")
                file.flush()

            yield append

    def merge(self) -> None:
        """Leave one results.jsonl, in the data's order, holding only offsets in memory."""
        parts = self._parts()
        lines = [(row["status"] != "error", row["id"], part, at) for part in parts for at, row in _whole_lines(part)]
        # An error gives way to a later try of its row.
        places = {number: (part, at) for _, number, part, at in sorted(lines, key=lambda line: line[0])}
        with replacing(self.results) as partial, ExitStack() as stack, partial.open("wb") as merged:
            files = {part: stack.enter_context(part.open("rb")) for part in parts}
            for _, (part, offset) in sorted(places.items()):
                files[part].seek(offset)
                merged.write(files[part].readline().rstrip() + b"\n")
        for part in parts:
            if part != self.results:
                part.unlink()

    def rewrite(self, change: Callable[[Result], Result]) -> None:
        """Add a measurement to the rows."""
        with replacing(self.results) as partial, partial.open("w", encoding="utf-8") as file:
            for row in self.rows():
                print(json.dumps(change(row)), file=file)

    def write_summary(self, summary: Summary) -> None:
        write_json(self.summary_file, {**summary, "format_version": FORMAT_VERSION})
