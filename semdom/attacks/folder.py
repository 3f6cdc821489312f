"""A run folder: settings, results written row by row, and the summary."""

import json
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

from filelock import FileLock

from semdom.errors import SemdomError
from semdom.files import read_json, replacing, write_json

FORMAT_VERSION = 1
Row = dict[str, Any]


def _whole_lines(path: Path) -> Iterator[tuple[int, Row]]:
    """Offsets and rows. A last line that a kill or a full disk cut short is not a row."""
    with path.open("rb") as file:
        offset = 0
        for number, line in enumerate(file, start=1):
            try:
                if line.strip():
                    yield offset, json.loads(line)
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

    def mutex(self) -> FileLock:
        """Held briefly by each rank while it reads or merges the others' files."""
        return FileLock(self.path / ".mutex")

    def read(self, path: Path) -> dict[str, Any]:
        content = read_json(path)
        if content.get("format_version", FORMAT_VERSION) > FORMAT_VERSION:
            raise SemdomError(f"{self.path} has run format {content['format_version']}. Upgrade semdom to read it.")
        return content

    def summary(self) -> dict[str, Any]:
        if not self.summary_file.exists():
            raise SemdomError(f"{self.path} is not a finished run: it has no summary.json.")
        return self.read(self.summary_file)

    def _parts(self) -> list[Path]:
        return [path for path in (self.results, *sorted(self.path.glob("results.rank-*.jsonl"))) if path.exists()]

    def rows(self) -> Iterator[Row]:
        return (row for _, row in _whole_lines(self.results))

    def finished_ids(self) -> set[int]:
        return {row["id"] for part in self._parts() for _, row in _whole_lines(part)}

    @contextmanager
    def appender(self, rank: int) -> Iterator[Callable[[Row], None]]:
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

            def append(row: Row) -> None:
                file.write(json.dumps(row).encode() + b"\n")
                file.flush()

            yield append

    def merge(self) -> None:
        """Leave one results.jsonl, in the data's order, holding only offsets in memory."""
        parts = self._parts()
        places = {row["id"]: (part, offset) for part in reversed(parts) for offset, row in _whole_lines(part)}
        with replacing(self.results) as partial, ExitStack() as stack, partial.open("wb") as merged:
            files = {part: stack.enter_context(part.open("rb")) for part in parts}
            for _, (part, offset) in sorted(places.items()):
                files[part].seek(offset)
                merged.write(files[part].readline().rstrip() + b"\n")
        for part in parts:
            if part != self.results:
                part.unlink()

    def annotate(self, key: str, values: dict[int, Any]) -> None:
        """Add a measurement to the rows with these ids."""
        with replacing(self.results) as partial, partial.open("w", encoding="utf-8") as file:
            for row in self.rows():
                print(json.dumps(row | {key: values[row["id"]]} if row["id"] in values else row), file=file)

    def write_summary(self, summary: dict[str, Any]) -> None:
        write_json(self.summary_file, {"format_version": FORMAT_VERSION} | summary)
