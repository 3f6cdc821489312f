"""One table as Markdown, LaTeX and CSV."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from tabulate import tabulate

from semdom.data.spreadsheet import write_csv
from semdom.report.text import plain

# "p < 0.001" opens no tag.
_MARKUP = re.compile(r"[|\\*_`\[&~$]|<(?! )")


def _markdown_cell(cell: Any) -> str:
    return "<br>".join(_MARKUP.sub(r"\\\g<0>", plain(line)) for line in str(cell).splitlines())


def _latex_cell(cell: Any) -> str:
    return plain(cell).replace("–", "--")


@dataclass
class Table:
    name: str
    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[Any]]

    def _tabulated(self, form: str, cell: Callable[[Any], str]) -> str:
        rows = [list(map(cell, row)) for row in self.rows]
        return tabulate(rows, list(map(cell, self.header)), form, disable_numparse=True) + "\n"

    def markdown(self) -> str:
        return self._tabulated("github", _markdown_cell)

    def latex(self) -> str:
        return self._tabulated("latex", _latex_cell)

    def write(self, folder: Path) -> None:
        write_csv(folder / f"{self.name}.csv", self.header, self.rows, "a table")
        (folder / f"{self.name}.md").write_text(f"**{self.title}**\n\n{self.markdown()}", encoding="utf-8")
        (folder / f"{self.name}.tex").write_text(self.latex(), encoding="utf-8")
