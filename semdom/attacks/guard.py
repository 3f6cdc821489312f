"""The slow check of an edited text, by models that are neither the victim nor the audit's judges."""

import math
from dataclasses import dataclass
from typing import NamedTuple

from semdom.attacks.case import Case, Swaps
from semdom.attacks.engine import Request, Step
from semdom.datamodules.presets import INFERENCE
from semdom.models.entailment import Entailment
from semdom.models.fluency import Fluency


class Check(NamedTuple):
    meaning: float
    # Nats of log-probability lost; None if the meaning already failed.
    drop: float | None


@dataclass(frozen=True)
class Guard:
    entailment: Entailment
    fluency: Fluency
    both_ways: bool = True
    # An inference model is sure of nearly anything that looks like its premise; this much log odds is a coin toss.
    leniency: float = 2.0

    def _kept(self, answer: dict[str, float]) -> float:
        entailed = answer["entailment"]
        return entailed / (entailed + (1 - entailed) * math.exp(self.leniency))

    def passage(self, case: Case, swaps: Swaps) -> Step[Check]:
        """Check swaps that lie in one sentence. The cheaper and likelier failure is tried first."""
        site = swaps[0].site
        old, new = (case.passage(site.field, case.sentence(site), version) for version in ((), swaps))
        (forward,) = yield from case.recall(self.entailment.infer, [(old, new)])
        if (kept := self._kept(forward)) < 0.5:
            return Check(kept, None)
        before, after = yield from case.recall(self.fluency.log_prob, [old, new])
        return Check(kept, before - after)

    def label(self, case: Case, swaps: Swaps) -> Step[float]:
        """The chance that the edited input still has its label."""
        if len(case.fields) == 2 and case.goal.label in INFERENCE:
            (answer,) = yield Request(self.entailment.infer, [case.render(swaps)])
            return answer.get(case.goal.label, 1.0)
        if not self.both_ways:
            return 1.0
        # Where no model knows the task, the edited text must at least not contradict the original.
        passages = {(swap.site.field, case.sentence(swap.site)) for swap in swaps}
        pairs = [(case.passage(*passage, swaps), case.passage(*passage)) for passage in sorted(passages)]
        answers = yield from case.recall(self.entailment.infer, pairs)
        return min(answer["entailment"] + 0.5 * answer.get("neutral", 0.0) for answer in answers)
