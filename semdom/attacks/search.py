"""What the runner needs to know of a search."""

from collections.abc import Mapping
from types import MappingProxyType

from semdom.attacks.case import Case, SearchFunction
from semdom.attacks.engine import Step
from semdom.edits.source import Source
from semdom.text.changes import Changes


class Search:
    """A generator over one row. It returns changes that fool the victim, or gives several to `case.report`."""

    needs_scores = False
    # Its word lists and taggers know no other language.
    needs_english = False
    # The victim's batches are padded to a multiple of this, for a search that asks too few texts of each length.
    width_step = 1
    # By kind, where its changes come from, if they can be tried on other rows as rules.
    sources: Mapping[str, Source] = MappingProxyType({})
    kinds_not_tried: Mapping[str, str] = MappingProxyType({})

    def can_edit(self, case: Case) -> bool:
        return bool(case.sites)

    def __call__(self, case: Case) -> Step[Changes | None]:
        raise NotImplementedError


class FunctionSearch(Search):
    """A user's generator function."""

    def __init__(self, function: SearchFunction) -> None:
        self.function = function

    def __call__(self, case: Case) -> Step[Changes | None]:
        return self.function(case)
