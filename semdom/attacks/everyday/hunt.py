"""The search for one kind of finding in one row: what it shares with and without scores."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import combinations

from semdom.attacks.case import Case, kind_of
from semdom.attacks.engine import Request, Step
from semdom.attacks.everyday.evidence import Evidence
from semdom.edits.source import Source
from semdom.text.changes import Change, Changes

# Each further edit is another chance to change the message. A long text may take more, as it does of typos.
MOST_MIXED = 3
# A finding that its second look gives less than this is kept only until a more natural one turns up.
_SURE = 0.92


class Hunt:
    """`kind` is what it looks for, among `changes`. `sources` has every kind's source."""

    def __init__(
        self, kind: str, changes: Sequence[Change], case: Case, evidence: Evidence, sources: Mapping[str, Source]
    ) -> None:
        self.kind, self.case, self.evidence, self.sources = kind, case, evidence, sources
        self.changes = list(changes)
        self.limits = {name: source.most(case.document) for name, source in sources.items()}
        self.most = self.limits.get(kind, max(MOST_MIXED, *self.limits.values()))
        self.judged: dict[Change, float] = {}
        self.stalled = False
        self._stop_at = 0

    @property
    def is_over(self) -> bool:
        return self.stalled or self._is_settled(self.kind) or self.case.original_holds is False

    def _is_settled(self, kind: str) -> bool:
        found = self.case.findings.get(kind)
        is_checked = kind in self.sources and self.sources[kind].least_naturalness
        return found is not None and not (is_checked and (found.naturalness or 1) < _SURE)

    def _is_gain(self, changes: Changes) -> bool:
        """Whether the row has no finding of their kind, or a doubtful one that they beat with no more edits."""
        if (found := self.case.findings.get(kind := kind_of(changes))) is None:
            return True
        is_better = len(changes) <= len(found.changes) and self.naturalness(changes) > (found.naturalness or 1)
        return is_better and not self._is_settled(kind)

    @property
    def left(self) -> int:
        return 0 if self.is_over else self.case.ledger.left - self._stop_at

    def run(self, allowance: int) -> Step[None]:
        """Spend at most `allowance` queries, and what it takes to confirm a finding. It can be run again."""
        self._stop_at = max(self.case.ledger.left - allowance, self.case.confirmation_cost)
        yield from self._search()

    def _search(self) -> Step[None]:
        raise NotImplementedError

    def naturalness(self, changes: Changes) -> float:
        return math.prod(self.judged.get(change, change.naturalness or 1.0) for change in changes)

    def _is_natural(self, changes: Changes) -> bool:
        """A source's least naturalness is for the whole finding, once its changes have had their second look."""
        leasts = {change: least for change in changes if (least := self.sources[change.kind].least_naturalness)}
        return (
            not leasts or not self.judged.keys() >= leasts.keys() or self.naturalness(changes) >= max(leasts.values())
        )

    def fits(self, changes: Changes) -> bool:
        """Whether these can be made together, and are few and natural enough as far as is known."""
        counts = Counter(change.kind for change in changes)
        return (
            len(changes) <= self.most
            and all(count <= self.limits[kind] for kind, count in counts.items())
            and not any(first.conflicts_with(second) for first, second in combinations(changes, 2))
            and self._is_natural(changes)
            and (self.case.document.limits.max_edits is None or self.case.document.allows(changes))
        )

    def judge(self, changes: Sequence[Change]) -> Step[None]:
        """Give each the second look of its source, where that has one."""
        for kind, source in self.sources.items():
            if source.least_naturalness:
                new = [change for change in changes if change.kind == kind and change not in self.judged]
                verdicts = yield Request(source.judge, [(self.case.document, change) for change in new])
                self.judged.update(zip(new, verdicts, strict=True))

    def attempt(self, options: Sequence[Changes]) -> Step[None]:
        """Try these, and report the most natural that fools the victim."""
        outcomes = yield from self.case.attempt(options)
        winners = []
        for changes, outcome in zip(options, outcomes, strict=False):
            if len(changes) == 1:
                self.evidence.note(changes[0], outcome.margin)
            winners += [changes] if outcome.success else []
        yield from self.judge([change for changes in winners for change in changes])
        for changes in sorted(filter(self.fits, winners), key=lambda changes: -self.naturalness(changes)):
            smallest = yield from self._pruned(changes)
            if self._is_gain(smallest):
                estimated = all(change.naturalness for change in smallest)
                yield from self.case.report(smallest, self.naturalness(smallest) if estimated else None)
                if self.kind in self.case.findings:
                    self.most = len(self.case.findings[self.kind].changes)
            if self.is_over:
                return

    def _pruned(self, changes: Changes) -> Step[Changes]:
        for change in changes:
            rest = tuple(other for other in changes if other != change)
            can_ask = rest in self.case.tried or self.case.ledger.left > self.case.confirmation_cost
            if rest and can_ask and (yield from self.case.attempt([rest]))[0].success:
                return (yield from self._pruned(rest))
        return changes


def in_order(changes: Sequence[Change]) -> Changes:
    return tuple(sorted(changes, key=lambda change: (change.field, change.start, change.end, change.new)))
