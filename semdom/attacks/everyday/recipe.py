"""The recipe `semdom`."""

from functools import partial
from pathlib import Path

from semdom.attacks.everyday.search import EverydaySearch
from semdom.attacks.toolkit import Toolkit
from semdom.edits.class_terms import ClassTerms
from semdom.edits.kinds import load_sources
from semdom.edits.source import Source
from semdom.edits.wording.rewritten import MAX_TOKENS, SCHEMA, RewordingFile, Rewritten
from semdom.errors import SemdomError
from semdom.text.language import ENGLISH

REWRITER_TOKEN = "SEMDOM_REWRITER_TOKEN"
# A chat model on a CPU can take minutes over a batch of answers.
_REWRITER_SECONDS = 300


def _offline(tools: Toolkit, terms: ClassTerms) -> Source:
    from semdom.edits.wording import proposed
    from semdom.edits.wording.reader import Reader

    model = tools.wording_model()
    suggester = Reader(tools.proposer()) if tools.settings.checkpoint else model.reader
    beside_others = proposed.LEAST_IN_INFERENCE if tools.task.kind == "inference" else proposed.LEAST_BESIDE_OTHERS
    least = proposed.LEAST_NATURALNESS if len(tools.settings.edits) == 1 else beside_others
    return proposed.ProposedWording(terms, model, suggester, least)


def _rewritten(tools: Toolkit, terms: ClassTerms) -> Source:
    settings, write = tools.settings, None
    path = Path(settings.rewordings).expanduser() if settings.rewordings else tools.folder / "rewordings.jsonl"
    file = RewordingFile(path)
    if settings.rewriter:
        from semdom.victims.http.chat import Chat

        chat = Chat(
            settings.rewriter, settings.rewriter_model, token_variable=REWRITER_TOKEN, timeout=_REWRITER_SECONDS
        )
        write = partial(chat.complete, max_tokens=MAX_TOKENS, json_schema=SCHEMA)
    elif not any(file.knows(row.fields) for row in tools.labelled):
        raise SemdomError(f"{path} has rewordings for none of these texts. Add --rewriter URL to write them.")
    checked = tools.wording_model() if tools.language.code == ENGLISH else None
    return Rewritten(file, write, terms, checked)


def everyday(tools: Toolkit) -> EverydaySearch:
    settings, terms = tools.settings, ClassTerms(tools.labelled, tools.language)
    wording = (
        _rewritten if settings.rewriter or settings.rewordings else _offline if tools.language.code == ENGLISH else None
    )
    sources, not_tried = load_sources(settings.edits, tools.language, terms, wording and partial(wording, tools, terms))
    return EverydaySearch(sources, tools.language, terms, not_tried)
