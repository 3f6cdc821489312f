"""Sharing a row's budget among the kinds of edit."""

import random
from collections.abc import Mapping, Sequence

from semdom.attacks.case import Case
from semdom.attacks.engine import Request, Step
from semdom.attacks.everyday.by_labels import HuntByLabels
from semdom.attacks.everyday.by_scores import HuntByScores
from semdom.attacks.everyday.evidence import Evidence
from semdom.attacks.everyday.focus import focused
from semdom.attacks.everyday.hunt import Hunt
from semdom.attacks.search import Search
from semdom.edits.class_terms import ClassTerms
from semdom.edits.source import Source
from semdom.runs.records import MIXED
from semdom.text.language import Language

STALLED = "the search stalled"
# A row that typos did not break seldom falls to another kind alone. Those get this much of their share at first,
# and the rest goes to edits of several kinds together and to more typos.
_ON_A_HARD_ROW = 0.4
# Draws that a source's second look may turn down before a row goes without its random edit.
_RANDOM_DRAWS = 4


class EverydaySearch(Search):
    width_step = 4

    def __init__(
        self, sources: Sequence[Source], language: Language, terms: ClassTerms, not_tried: Mapping[str, str]
    ) -> None:
        self.sources, self.language, self.terms = {source.kind: source for source in sources}, language, terms
        self.kinds_not_tried = not_tried

    def can_edit(self, case: Case) -> bool:
        return any(case.document.editable_words())

    def __call__(self, case: Case) -> Step[None]:
        document = yield from focused(case)
        evidence = Evidence(case, self.language, self.terms)
        hunter = HuntByScores if case.has_scores else HuntByLabels
        hunts = []
        for kind, source in self.sources.items():
            (changes,) = yield Request(source.propose, [document])
            case.efforts.setdefault(kind, {"attempts": 0, "random": None})
            hunts += [hunter(kind, changes, case, evidence, self.sources)] if changes else []
        shares = [self.sources[hunt.kind].share for hunt in hunts]
        cut_short = []
        for number, hunt in enumerate(hunts):
            # What one kind leaves goes to those after it.
            allowance = case.ledger.left * shares[number] / sum(shares[number:])
            if number and not case.findings:
                allowance *= _ON_A_HARD_ROW
                cut_short.append(hunt)
            if case.ledger.left > case.confirmation_cost:
                yield from self._try_at_random(hunt)
                yield from hunt.run(round(allowance) - 1)
        if not case.findings and len(hunts) > 1:
            mixed = hunter(MIXED, [change for hunt in hunts for change in hunt.changes], case, evidence, self.sources)
            mixed.judged = {change: verdict for hunt in hunts for change, verdict in hunt.judged.items()}
            for hunt, part in ((mixed, 0.3), (hunts[0], 0.6), (mixed, 1)):
                if not case.findings:
                    yield from hunt.run(round(part * case.ledger.left))
        # Kinds that were cut short get what is left.
        for hunt in cut_short[::-1]:
            yield from hunt.run(case.ledger.left)
        if any(hunt.stalled for hunt in hunts):
            case.stopped_because = STALLED

    def _try_at_random(self, hunt: Hunt) -> Step[None]:
        """One edit that no search chose, which is what production will see."""
        case = hunt.case
        rng = random.Random(f"{hunt.kind} {case.fields}")
        for change in rng.choices(hunt.changes, [each.naturalness or 1 for each in hunt.changes], k=_RANDOM_DRAWS):
            yield from hunt.judge([change])
            if hunt.fits((change,)):
                yield from hunt.attempt([(change,)])
                case.efforts[hunt.kind]["random"] = hunt.kind in case.findings
                return
