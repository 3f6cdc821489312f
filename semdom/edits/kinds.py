"""The sources for the kinds of edit that were asked for."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from semdom.edits.class_terms import ClassTerms
from semdom.edits.custom import CustomKind
from semdom.edits.framing import Framing
from semdom.edits.source import Source
from semdom.edits.surface import Surface
from semdom.edits.typos import Typos
from semdom.errors import SemdomError
from semdom.runs.records import FRAMING, SURFACE, TYPOS, WORDING
from semdom.text.language import ENGLISH, Language
from semdom.user_code import is_reference, load_object

# In the order in which they are searched: typos show which words matter.
KINDS = (TYPOS, SURFACE, FRAMING, WORDING)


class Sources(NamedTuple):
    sources: list[Source]
    # Why a kind is missing, by kind.
    not_tried: dict[str, str]


def load_sources(
    kinds: Sequence[Any], language: Language, terms: ClassTerms, wording: Callable[[], Source] | None = None
) -> Sources:
    """No `kinds` means all that the language has. Without `wording`, English gets the table, which needs no model."""
    named = [kind.lower() for kind in kinds if not callable(kind) and not is_reference(kind)]
    if unknown := [kind for kind in named if kind not in KINDS]:
        raise SemdomError(f"There are no edits {unknown[0]!r}. Choose from {', '.join(KINDS)}, or give file.py:name.")
    sources: list[Source] = []
    not_tried = {}
    for kind in (kind for kind in KINDS if kind in named or not kinds):
        if kind == TYPOS:
            sources.append(Typos(language))
        elif kind == SURFACE:
            sources.append(Surface(language))
        elif kind == FRAMING and language.framing:
            sources.append(Framing(language, terms))
        elif kind == FRAMING:
            not_tried[kind] = f"there is no file of greetings for {language.name}."
        elif wording:
            sources.append(wording())
        elif language.code == ENGLISH:
            from semdom.edits.wording.table import TableWording

            sources.append(TableWording(terms))
        else:
            not_tried[kind] = f"in {language.name} they need --rewriter or --rewordings."
    if kinds and not_tried:
        kind, why = next(iter(not_tried.items()))
        raise SemdomError(f"Edits of the kind '{kind}' cannot be tried: {why}")
    own = [kind if callable(kind) else load_object(kind) for kind in kinds if callable(kind) or is_reference(kind)]
    return Sources([*sources, *map(CustomKind, own)], not_tried)
