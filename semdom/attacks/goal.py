"""What counts as fooling the victim."""

import math
from typing import NamedTuple

from semdom.victims.base import Answer

_FLOOR = 1e-12


class Outcome(NamedTuple):
    success: bool
    # The probability that the attack drives down: the true label's, or that of all but the target.
    confidence: float
    # Log odds of the side that the attack works against over the side that it works for.
    margin: float


class Goal(NamedTuple):
    label: str
    target: str | None = None

    def judge(self, answer: Answer) -> Outcome:
        focus = self.label if self.target is None else self.target
        # A victim that lists only its top labels leaves the rest of the probability unnamed.
        unnamed = max(0.0, 1 - sum(answer.values()))
        own = answer.get(focus, min(unnamed, min(answer.values()) / 2))
        rival = max((p for name, p in answer.items() if name != focus), default=min(unnamed, own / 2))
        lead = math.log(own + _FLOOR) - math.log(rival + _FLOOR)
        # A tie fools nobody.
        return Outcome(lead < 0, own, lead) if self.target is None else Outcome(lead > 0, 1 - own, -lead)
