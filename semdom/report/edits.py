"""Edits as a reader wants to see them: in whole words, and with little of a long text around them."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from semdom.runs.records import StoredEdit
from semdom.runs.segments import segments
from semdom.task import label_text

_CONTEXT = 70
# Anything longer is a clause in a script without spaces.
_LONGEST_WORD = 24
_WORD_BEFORE = re.compile(rf"(?<![\w'’])[\w'’]{{1,{_LONGEST_WORD}}}\Z")
_WORD_AFTER = re.compile(rf"[\w'’]{{1,{_LONGEST_WORD}}}(?![\w'’])")


def whole_word_edits(original: Sequence[str], edits: Sequence[StoredEdit]) -> list[StoredEdit]:
    """The same edits, widened where they fall inside, split or join words: "top up" to "topup", not " " to ""."""
    widened: list[StoredEdit] = []
    for edit in edits:
        text, field = original[edit["field"]], edit["field"]
        start, end = _word_span(text, edit)
        head = text[start : edit["start"]]
        if widened and widened[-1]["field"] == field and widened[-1]["end"] > start:
            last = widened.pop()
            head = last["new"] + text[last["end"] : edit["start"]]
            start, head = last["start"], head[: len(head) - max(0, last["end"] - edit["start"])]
        new = head + edit["new"] + text[edit["end"] : end]
        widened.append({"field": field, "start": start, "end": end, "old": text[start:end], "new": new})
    return widened


def _word_span(text: str, edit: StoredEdit) -> tuple[int, int]:
    start, end = edit["start"], edit["end"]
    versions = (edit["old"], edit["new"])
    before = _WORD_BEFORE.search(text, max(0, start - _LONGEST_WORD), start)
    after = _WORD_AFTER.match(text, end)
    joins_before = before and any((part + text[end : end + 1])[:1].isalnum() for part in versions)
    joins_after = after and any((text[max(0, start - 1) : start] + part)[-1:].isalnum() for part in versions)
    return before.start() if before and joins_before else start, after.end() if after and joins_after else end


def pieces(
    original: Sequence[str], edits: Sequence[StoredEdit], columns: Sequence[str] = ()
) -> Iterator[tuple[str, str | None]]:
    """All the fields as (untouched text, None) and (old, new). A pair's `columns` put each on a line with its name."""
    row = {"original": original, "edits": whole_word_edits(original, edits)}
    for field in range(len(original)):
        if len(columns) > 1:
            yield "\n" * bool(field) + f"{columns[field].capitalize()}: ", None
        elif field:
            yield " | ", None
        cut = list(segments(row, field))
        for place, (old, new) in enumerate(cut):
            keep_head, keep_tail = place > 0 or len(cut) == 1, place < len(cut) - 1
            yield _shortened(old, keep_head, keep_tail) if new is None else old, new


def _shortened(text: str, keep_head: bool, keep_tail: bool) -> str:
    if len(text) < 2.5 * _CONTEXT:
        return text
    head = f"{text[:_CONTEXT].rpartition(' ')[0] or text[:_CONTEXT]} " if keep_head else ""
    tail = f" {text[-_CONTEXT:].partition(' ')[2] or text[-_CONTEXT:]}" if keep_tail else ""
    return f"{head}...{tail}"


def edit_text(old: str, new: str) -> str:
    return f"[{old} -> {new}]" if old and new else f"[+{new}]" if new else f"[-{old}]"


def outcome_text(row: Mapping[str, Any], attempt: Mapping[str, Any], arrow: str = "->") -> str:
    """What became of the label. `attempt` is one of the row's findings, or the row itself."""
    if changes := [f"{verb} {label_text(attempt[verb])}" for verb in ("lost", "gained") if attempt.get(verb)]:
        return "; ".join(changes)
    label = label_text(row["label"])
    return (
        label
        if attempt["prediction"] in (None, row["label"])
        else f"{label} {arrow} {label_text(attempt['prediction'])}"
    )


def example_line(row: Mapping[str, Any], attempt: Mapping[str, Any]) -> str:
    parts = (old if new is None else edit_text(old, new) for old, new in pieces(row["original"], attempt["edits"]))
    return f"row {row['id']}, {outcome_text(row, attempt)}: {''.join(parts)}"
