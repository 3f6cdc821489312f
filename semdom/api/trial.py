"""semdom.try_text"""

from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from semdom.api.attack import attack
from semdom.errors import SemdomError
from semdom.runs.records import Result
from semdom.task import label_text
from semdom.user_code import is_reference, referenced_file
from semdom.victims.base import Victim
from semdom.victims.loading import load_victim


class Trial:
    """What broke one text. `row` is as in results.jsonl."""

    def __init__(self, row: Result, notes: list[str]) -> None:
        self.row, self.findings, self.notes = row, row["findings"], notes

    def __repr__(self) -> str:
        row = self.row
        lines = [f"{label_text(row['original_prediction'])}: {' | '.join(row['original'])}"]
        for finding in self.findings:
            lines += [
                f"  {finding['kind']} → {label_text(finding['prediction'])}: {' | '.join(finding['adversarial'])}"
            ]
        if not self.findings:
            lines += [f"  Nothing broke it in {row['queries']} queries: {row['reason']}."]
        return "\n".join([*lines, *self.notes])


@lru_cache(maxsize=2)
def _loaded(source: str, saved_at: float) -> Victim:
    return load_victim(source)


def _kept_loaded(source: Any) -> Any:
    """A model is loaded again only when its files change. A script is run anew, as it may load anything."""
    if not isinstance(source, str | Path) or is_reference(str(source)):
        return source
    path = referenced_file(str(source))
    files = [path, *(path.iterdir() if path.is_dir() else ())]
    return _loaded(str(source), max((file.stat().st_mtime for file in files if file.exists()), default=0.0))


def try_text(victim: Any, text: str | Sequence[str], label: Any = None, **settings: Any) -> Trial:
    """Attack one text, or one pair. Without `label`, the victim's own answer is attacked. Nothing is stored."""
    texts = [text] if isinstance(text, str) else list(text)
    if not 1 <= len(texts) <= 2:
        raise SemdomError("Give one text, or the two of a pair. Put quotes around a sentence.")
    row = dict(zip(("text", "text_pair"), texts, strict=False)) | ({} if label is None else {"label": label})
    with TemporaryDirectory(prefix="semdom-") as folder:
        run = attack(_kept_loaded(victim), [row], folder, **{"progress": False, "rule_queries": 0, **settings})
        untried = [f"Not tried: {kind}, as {why}" for kind, why in run.summary["kinds_not_tried"].items()]
        return Trial(next(run.rows()), untried)
