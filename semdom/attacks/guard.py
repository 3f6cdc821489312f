"""The slow check of an edited text, by models that are neither the victim nor the audit's judges."""

import math
from dataclasses import dataclass
from typing import NamedTuple

from semdom.attacks.case import Case, Swaps
from semdom.attacks.engine import Request, Step
from semdom.datamodules.presets import INFERENCE
from semdom.models.entailment import Entailment
from semdom.models.fluency import Fluency

# Nats of log-probability that a sentence may lose.
MAX_DROP = 7.0


class Check(NamedTuple):
    meaning: float
    # Nats of log-probability lost; None if the meaning already failed.
    drop: float | None


@dataclass(frozen=True)
class Guard:
    entailment: Entailment
    fluency: Fluency
    # An inference model is sure of nearly anything that looks like its premise; this much log odds is a coin toss.
    leniency: float = 1.2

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

    def natural(self, drop: float) -> float:
        """A soft limit, as language models disagree about one edit by several nats."""
        return 1 / (1 + math.exp(min(30.0, (drop - MAX_DROP) / 1.8)))

    def label(self, case: Case, swaps: Swaps) -> Step[float]:
        """The chance that the edited input still has its label, where the task is the guard's own."""
        if len(case.fields) == 2 and case.goal.label in INFERENCE:
            (answer,) = yield Request(self.entailment.infer, [case.render(swaps)])
            return answer.get(case.goal.label, 1.0)
        return 1.0
