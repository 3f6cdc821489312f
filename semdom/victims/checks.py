"""Checking a victim against its own answers, before any row is attacked."""

from collections.abc import Sequence
from dataclasses import dataclass

from semdom.task import Fields
from semdom.victims.base import Victim

# Outside the rows' budgets. A resumed run spends them on its stored rows instead.
MAX_TEXTS = 32


@dataclass(frozen=True)
class Checks:
    texts: int = 0
    # It answers one text in more ways than one.
    noisy: bool = False


def check_victim(victim: Victim, inputs: Sequence[Fields]) -> Checks:
    chosen = list(dict.fromkeys(inputs))[: MAX_TEXTS // 2]
    return Checks(2 * len(chosen), victim(chosen) != victim(chosen))


def restore_victim(victim: Victim, checks: Checks) -> None:
    """Give a victim what an earlier process of the same run learnt of it."""
