"""One table as Markdown, LaTeX and CSV."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from semdom.data.spreadsheet import write_csv

_LATEX = {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "–": "--",
    "<": "$<$",
    ">": "$>$",
}


@dataclass
class Table:
    name: str
    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[Any]]

    def markdown(self) -> str:
        lines = [self.header, ["---"] * len(self.header), *self.rows]
        cells = ([re.sub(r"([|\\*`\[]|<(?! ))", r"\\\1", str(cell)) for cell in line] for line in lines)
        return "".join(f"| {' | '.join(line)} |\n" for line in cells)

    def latex(self) -> str:
        def line(cells: Sequence[Any]) -> str:
            escaped = (
                re.sub(r"[\\~^–<>&%$#_{}]", lambda match: _LATEX.get(match[0], "\\" + match[0]), str(cell))
                for cell in cells
            )
            return " & ".join(escaped) + r" \\"

        body = [r"\hline", line(self.header), r"\hline", *map(line, self.rows), r"\hline"]
        return "\n".join([rf"\begin{{tabular}}{{{'l' * len(self.header)}}}", *body, r"\end{tabular}", ""])

    def write(self, folder: Path) -> None:
        write_csv(folder / f"{self.name}.csv", self.header, self.rows, "a table")
        (folder / f"{self.name}.md").write_text(f"**{self.title}**\n\n{self.markdown()}", encoding="utf-8")
        (folder / f"{self.name}.tex").write_text(self.latex(), encoding="utf-8")
