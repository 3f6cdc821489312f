"""What a best-first search believes of each swap in one row, revised by each answer."""

from collections.abc import Sequence

import numpy as np
from scipy.special import log_expit

from semdom.attacks.case import Case, Swaps
from semdom.attacks.guard import MAX_DROP
from semdom.attacks.pool import Option

# A set of options, by their numbers.
Choice = frozenset[int]
_DROP_VARIANCE = 2.5**2


class Beliefs:
    def __init__(self, case: Case, options: Sequence[Option]) -> None:
        self.swaps = [option.swap for option in options]
        _, meaning, drop, effect, spread = zip(*options, strict=True)
        self.meaning, self.drop = np.array(meaning, float), np.array(drop, float)
        self.prior_effect, self.prior_spread = np.array(effect, float), np.array(spread, float)
        self.drop_variance = np.full(len(options), _DROP_VARIANCE)
        self.site = _numbered([swap.site for swap in self.swaps])
        self.sentence = _numbered([(swap.site.field, case.sentence(swap.site)) for swap in self.swaps])
        self.measured = np.full(len(options), np.nan)

    def as_swaps(self, choice: Choice) -> Swaps:
        return tuple(sorted(self.swaps[index] for index in choice))

    def membership(self, choice: Choice) -> tuple[np.ndarray, np.ndarray]:
        """For each swap: whether it is in the choice, and whether its site is."""
        members = np.isin(np.arange(len(self.swaps)), list(choice))
        return members.astype(float), np.isin(self.site, self.site[members])

    def by_sentence(self, choice: Choice) -> list[Choice]:
        sentences = sorted({self.sentence[index] for index in choice})
        return [frozenset(index for index in choice if self.sentence[index] == number) for number in sentences]

    def hoped_effects(self, optimism: float, trust: float) -> np.ndarray:
        """A tried swap's effect as measured. For the rest, the prior, corrected by their site's tried swaps."""
        tried = ~np.isnan(self.measured)
        surprise = np.where(tried, self.measured - self.prior_effect, 0.0)
        count = np.bincount(self.site, tried)[self.site]
        shift = np.bincount(self.site, surprise)[self.site] / (count + 1)
        variance = (self.prior_spread**2 + np.bincount(self.site, surprise**2)[self.site]) / (count + 1)
        untried = self.prior_effect + shift + optimism * np.sqrt(variance)
        return np.where(tried, trust * self.measured, untried)

    def _log_natural(self, drop: np.ndarray, variance: np.ndarray) -> np.ndarray:
        # The guard's model is only one opinion, hence the variance that never goes.
        return log_expit(1.7 * (MAX_DROP - drop) / np.sqrt(variance + 2.0))

    def log_sound(self, members: np.ndarray) -> np.ndarray:
        """For choices given as a 0/1 matrix, the log chance that each is sound with each swap added."""
        in_sentence = np.eye(self.sentence.max() + 1)[self.sentence]
        drops, variances = (members @ (in_sentence * column[:, None]) for column in (self.drop, self.drop_variance))
        natural, log_meaning = self._log_natural(drops, variances), np.log(self.meaning)
        alone = members @ log_meaning + natural.sum(axis=1)
        added = self._log_natural(drops[:, self.sentence] + self.drop, variances[:, self.sentence] + self.drop_variance)
        return alone[:, None] + log_meaning + added - natural[:, self.sentence]

    def learn_drop(self, choice: Choice, drop: float) -> None:
        """Share the error of the estimate among the swaps, most to those least known."""
        members = sorted(choice)
        gain = self.drop_variance[members] / (self.drop_variance[members].sum() + 0.1)
        self.drop[members] += gain * (drop - self.drop[members].sum())
        self.drop_variance[members] *= 1 - gain

    def learn_meaning(self, choice: Choice, kept: float) -> None:
        """If the meaning changed, blame most the swaps that were doubtful and moved the victim far."""
        members = sorted(choice)
        suspicion = (1.02 - self.meaning[members]) * (0.1 + np.nan_to_num(self.measured[members]).clip(0))
        blame = suspicion / suspicion.sum()
        if kept >= 0.5:
            self.meaning[members] = np.maximum(self.meaning[members], kept**blame)
        else:
            self.meaning[members] = np.maximum(self.meaning[members] * (1 - blame * (1 - kept)) ** 2, 1e-4)


def _numbered(keys: Sequence[object]) -> np.ndarray:
    numbers = {key: number for number, key in enumerate(dict.fromkeys(keys))}
    return np.array([numbers[key] for key in keys])
