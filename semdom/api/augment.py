"""semdom.augment"""

from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any

from semdom.api.editing import chosen_settings, editor_for
from semdom.attacks.inputs import read_examples
from semdom.data.examples import Example
from semdom.data.writing import require_writable, write_examples
from semdom.datamodules.settings import COPIES, EDITING
from semdom.errors import SemdomError

_PURPOSE = "an augmented training file"


def augment(data: Any, out: str | Path, *, copies: int = COPIES, **settings: Any) -> int:
    """Write each row of `data` with up to `copies` edited copies, and return the number of rows written.

    The column `source_row` numbers each row's original, for keeping its copies on one side of a split.
    """
    checked, out = chosen_settings(settings, EDITING), Path(out).expanduser()
    if copies < 1:
        raise SemdomError("--copies must be at least 1.")
    if isinstance(data, str | Path) and Path(data).expanduser().resolve() == out.resolve():
        raise SemdomError(f"{out} is the data itself. Choose another name for the enlarged file.")
    require_writable(out, _PURPOSE)
    examples = read_examples(data, checked)
    editor = editor_for(checked, examples)

    def rows() -> Iterator[Example]:
        for row in examples.rows:
            variants = islice(editor.variants(row, f"{checked.seed} {row.id}"), copies)
            yield from (row._replace(fields=fields) for fields in dict.fromkeys([row.fields, *variants]))

    label_column = "label" if any(row.label is not None for row in examples.rows) else None
    options: dict[str, Any] = {"id_column": "source_row", "purpose": _PURPOSE}
    return write_examples(out, rows(), examples.text_columns, label_column, examples.spellings, **options)
