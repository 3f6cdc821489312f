"""The networks' inputs for labelled edits, read once by the frozen model and kept on disk."""

from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path

import torch
from torch import Tensor

from scripts.wording.corpus import Labelled
from semdom.data.examples import fingerprint
from semdom.edits.wording.features import Rewording, check_inputs, proposer_inputs, rewording_of
from semdom.edits.wording.reader import Reader
from semdom.edits.wording.table import worded
from semdom.files import replacing
from semdom.models.proposer import Proposer
from semdom.text.document import Document
from semdom.text.words import Span

BASE = "distilbert/distilbert-base-uncased"
_CHUNK = 4000


@cache
def reader() -> Reader:
    return Reader(Proposer(BASE))


def _rewording(each: Labelled) -> Rewording:
    document = Document([each.text])
    return rewording_of(document, worded(document, 0, Span(each.start, each.end), each.new, None))


def _read(chunk: Sequence[Labelled]) -> dict[str, Tensor]:
    edits = list(map(_rewording, chunk))
    guesses = reader().guesses([edit.old for edit in edits], [[edit.new.word, edit.old.word] for edit in edits], 1)
    scores = [(guess[edit.new.word], guess[edit.old.word]) for edit, guess in zip(edits, guesses, strict=True)]
    proposer = proposer_inputs(reader(), [(edit.old, edit.new.word) for edit in edits], scores)
    check = check_inputs(reader(), edits)
    return {"proposer": proposer.numbers, "check": check.numbers, "vectors": check.vectors.half()}


def read_inputs(edits: Sequence[Labelled], work: Path) -> Iterator[dict[str, Tensor]]:
    """In chunks, so that it resumes. The proposer's vectors are the last two of the check's."""
    for start in range(0, len(edits), _CHUNK):
        chunk = edits[start : start + _CHUNK]
        path = work / f"inputs-{fingerprint(each[1:5] for each in chunk)}.pt"
        if not path.exists():
            with replacing(path) as partial:
                torch.save(_read(chunk), partial)
            print(f"Read {start + len(chunk):,} of {len(edits):,} edits", flush=True)
        yield torch.load(path, weights_only=True)
