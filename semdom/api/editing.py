"""What hardening and augmenting share with an attack: which rows are read, and what may change in them."""

import logging
from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

from semdom.attacks.inputs import read_language, read_limits
from semdom.attacks.settings import AttackSettings
from semdom.data.examples import Examples
from semdom.datamodules.editor import Editor
from semdom.edits.class_terms import ClassTerms
from semdom.edits.kinds import load_sources
from semdom.edits.wording.table import TableWording
from semdom.errors import SemdomError
from semdom.text.language import ENGLISH

# Lower than a finding needs: a substitute that reads oddly seldom changes the label.
_LEAST_CHANCE = 0.4
_log = logging.getLogger("semdom")


def chosen_settings(given: Mapping[str, Any], allowed: Sequence[str]) -> AttackSettings:
    if unknown := [name for name in given if name not in allowed]:
        raise SemdomError(f"There is no setting {unknown[0]!r} here. Those of an attack are {', '.join(allowed)}.")
    return AttackSettings(**{"split": "train", **given})


def editor_for(settings: AttackSettings, examples: Examples) -> Editor:
    language = read_language(settings.language, examples.rows)
    terms = ClassTerms(examples.rows, language)
    wording = partial(TableWording, terms, _LEAST_CHANCE) if language.code == ENGLISH else None
    sources, not_tried = load_sources(settings.edits, language, terms, wording)
    for kind in not_tried:
        _log.warning("There are no edits of the kind '%s' to train on in %s.", kind, language.name)
    return Editor(sources, read_limits(settings, examples.text_columns))
