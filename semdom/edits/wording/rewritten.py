"""Rewordings that a chat model wrote in context, kept in a file for later versions of a victim."""

import json
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

import regex
from filelock import FileLock

from semdom.edits.class_terms import ClassTerms
from semdom.edits.source import Source
from semdom.edits.wording.table import key_of, worded
from semdom.errors import SemdomError
from semdom.runs.records import WORDING
from semdom.text.changes import Change
from semdom.text.document import Document, Limits
from semdom.text.words import Span

Pairs = list[tuple[str, str]]

_MOST_PAIRS, _MOST_WORDS = 16, 6
# Letters and the marks of ordinary words. Nothing else that a server sends reaches a text.
_PHRASE = regex.compile(r"[\p{L}\p{M}\p{N}]+(?:(?:,? |['’-])[\p{L}\p{M}\p{N}]+)*")
_PAIR = regex.compile(r'"old"\s*:\s*"([^"\\]{1,200})"\s*,\s*"new"\s*:\s*"([^"\\]{1,200})"')
_PROMPT = """\
Reword a text in small ways that keep its message, its facts and its strength, and that its writer could have \
written. Each rewording replaces one to four words, copied exactly from the text, by other words of the same language. \
Give up to 12, as JSON.

Text: The room was really dirty and nobody came to fix the shower.
{{"rewordings": [{{"old": "dirty", "new": "filthy"}}, {{"old": "really", "new": "very"}}, \
{{"old": "nobody", "new": "no one"}}, {{"old": "fix", "new": "repair"}}, {{"old": "came", "new": "showed up"}}]}}

Text: {text}"""
_TEXT = {"type": "string", "maxLength": 60}
_ITEM = {"type": "object", "properties": {"old": _TEXT, "new": _TEXT}, "required": ["old", "new"]}
SCHEMA = {
    "type": "object",
    "properties": {"rewordings": {"type": "array", "items": _ITEM | {"additionalProperties": False}, "maxItems": 12}},
    "required": ["rewordings"],
    "additionalProperties": False,
}
MAX_TOKENS = 400
_AT_ONCE = 16
# Of a strong model's rewordings, a blind reader accepts about nine in ten.
_NATURALNESS = 0.9
# The check is there for what a weak chat model gets wrong. It underrates rewordings that its table lacks.
_LEAST_CHECKED = 0.4


def read_reply(reply: str) -> Pairs:
    """The whole pairs in a reply, also in one that was cut off or wrapped in talk."""
    return list(dict.fromkeys((old.strip(), new.strip()) for old, new in _PAIR.findall(reply)))[:_MOST_PAIRS]


class RewordingFile:
    """JSON Lines of a `text` and its `rewordings`, each [old, new]. It is only ever added to."""

    def __init__(self, path: Path) -> None:
        self.path, self.pairs = path, dict[str, Pairs]()
        lines = path.read_text(encoding="utf-8-sig", errors="replace").split("\n") if path.exists() else []
        for number, line in enumerate(lines, start=1):
            try:
                if line.strip():
                    record = json.loads(line)
                    self.pairs[record["text"]] = [(str(old), str(new)) for old, new in record["rewordings"]]
            except (ValueError, KeyError, TypeError) as error:
                was_cut_short = isinstance(error, json.JSONDecodeError) and self.pairs and line.startswith('{"text"')
                if not was_cut_short:
                    shape = '{"text": "…", "rewordings": [["old", "new"]]}'
                    raise SemdomError(f"Line {number} of {path} is not a rewording, which reads {shape}.") from error

    def knows(self, fields: Sequence[str]) -> bool:
        document = Document(fields, Limits(range(len(fields))))
        return any(document.excerpt(*passage) in self.pairs for passage in document.editable_passages())

    def add(self, written: dict[str, Pairs]) -> None:
        self.pairs |= written
        self.path.parent.mkdir(parents=True, exist_ok=True)
        # The line break comes first, as a kill may have cut the last line short.
        lines = "".join("\n" + json.dumps({"text": text, "rewordings": each}) for text, each in written.items() if each)
        with FileLock(self.path.with_name(f".{self.path.name}.lock")), self.path.open("a", encoding="utf-8") as file:
            file.write(lines if file.tell() else lines[1:])


class Rewritten(Source):
    """`write` answers prompts; without it, only the file is used. `checked` is the wording model, in English."""

    kind = WORDING
    share = 0.3

    def __init__(
        self,
        file: RewordingFile,
        write: Callable[[list[str]], list[str]] | None,
        terms: ClassTerms,
        checked: Any = None,
    ) -> None:
        self.file, self.write, self.terms, self.checked = file, write, terms, checked
        self.least_naturalness = _LEAST_CHECKED if checked else None

    def judge(self, items: Sequence[tuple[Document, Change]]) -> list[float]:
        return self.checked.judge(items) if self.checked else super().judge(items)

    def propose(self, documents: Sequence[Document]) -> list[list[Change]]:
        texts = (each.excerpt(*passage) for each in documents for passage in each.editable_passages())
        new = [text for text in dict.fromkeys(texts) if text not in self.file.pairs]
        for start in range(0, len(new) if self.write else 0, _AT_ONCE):
            assert self.write
            chunk = new[start : start + _AT_ONCE]
            replies = self.write([_PROMPT.format(text=" ".join(text.split())) for text in chunk])
            self.file.add(dict(zip(chunk, map(read_reply, replies), strict=True)))
        return super().propose(documents)

    def changes(self, document: Document) -> Iterator[Change]:
        for field, passage in document.editable_passages():
            text = document.excerpt(field, passage)
            for old, new in self.file.pairs.get(text, ()):
                is_phrase = all(_PHRASE.fullmatch(each) and len(each.split()) <= _MOST_WORDS for each in (old, new))
                keeps_numbers = regex.findall(r"\d+", old) == regex.findall(r"\d+", new)
                if not (is_phrase and keeps_numbers) or key_of(old) == key_of(new):
                    continue
                words = r"\s+".join(map(regex.escape, old.split()))
                match = regex.search(rf"(?<![\w'’-]){words}(?![\w'’-])", text, regex.I)
                if match and not self.terms.changes_class(old, new, document.label):
                    span = Span(passage.start + match.start(), passage.start + match.end())
                    yield worded(document, field, span, new, _NATURALNESS, is_english=bool(self.checked))
