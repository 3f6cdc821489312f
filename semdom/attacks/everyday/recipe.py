"""The recipe `semdom`."""

from semdom.attacks.everyday.search import EverydaySearch
from semdom.attacks.toolkit import Toolkit
from semdom.edits.class_terms import ClassTerms
from semdom.edits.kinds import load_sources


def everyday(tools: Toolkit) -> EverydaySearch:
    terms = ClassTerms(tools.labelled, tools.language)
    sources, not_tried = load_sources(tools.settings.edits or ["typos", "surface", "framing"], tools.language, terms)
    return EverydaySearch(sources, tools.language, terms, not_tried)
