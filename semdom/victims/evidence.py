"""What a victim's first answers say of how its outputs go with the data's labels."""

from collections import Counter
from collections.abc import Mapping, Sequence

import numpy as np

_FEWEST_ROWS = 6
_FEWEST_OF_A_CLASS = 2
_CLEARLY_BETTER = 0.3
_MOSTLY = 0.7

# The output of each label.
Assignment = Mapping[str, str | None]


class Evidence:
    def __init__(self, rows: Sequence[tuple[tuple[str, ...], str]]) -> None:
        """Each row is its labels, and the victim's best output."""
        self._rows = [(labels, output) for labels, output in rows if labels]
        self._counts = Counter((label, output) for labels, output in self._rows for label in labels)
        self._sizes = Counter(label for labels, _ in self._rows for label in labels)
        self.rows, self.outputs = len(self._rows), list(dict.fromkeys(output for _, output in rows))

    def accuracy(self, assignment: Assignment) -> float:
        """Over the rows whose labels it assigns."""
        rows = [row for row in self._rows if any(label in assignment for label in row[0])]
        right = sum(any(assignment.get(label) == output for label in labels) for labels, output in rows)
        return right / max(1, len(rows))

    def _share(self, label: str, assignment: Assignment) -> float:
        return self._counts[label, assignment.get(label) or ""] / max(1, self._sizes[label])

    def mostly(self, label: str, assignment: Assignment) -> bool:
        return self._sizes[label] >= _FEWEST_OF_A_CLASS and self._share(label, assignment) >= _MOSTLY

    def usual_output(self, label: str) -> str | None:
        return next((output for output in self.outputs if self.mostly(label, {label: output})), None)

    def likely(self, labels: Sequence[str], outputs: Sequence[str]) -> dict[str, str]:
        """The assignment under which the victim is most often right; none if there are too few outputs."""
        from scipy.optimize import linear_sum_assignment

        if not labels or len(labels) > len(outputs):
            return {}
        counts = np.array([[self._counts[label, output] for output in outputs] for label in labels])
        return {labels[row]: outputs[column] for row, column in zip(*linear_sum_assignment(-counts), strict=True)}

    def places(self, assignment: Assignment) -> bool:
        """Whether rows speak for every pair of it. One may follow from the others."""
        return sum(not self._counts[label, output or ""] for label, output in assignment.items()) <= 1

    def prefers(self, likely: Assignment, present: Assignment) -> bool:
        """Whether `present` is plainly wrong: on the whole, or for a class that it would lose to "already wrong"."""
        rows = sum(self._sizes[label] for label in present)
        old, new = self.accuracy(present), self.accuracy(likely)
        # With a row or two a class, some assignment fits any answers.
        is_telling = rows >= 3 * len(present) or old < 0.15
        if rows >= _FEWEST_ROWS and is_telling and new >= max(0.6, old + _CLEARLY_BETTER):
            return True
        lost = [label for label in present if self.mostly(label, likely) and self._share(label, present) <= 0.1]
        kept = {output for label, output in present.items() if label not in lost}
        fewest = _FEWEST_OF_A_CLASS if len(present) == 2 else _FEWEST_OF_A_CLASS + 1
        return len(present) > 1 and any(likely[label] not in kept and self._sizes[label] >= fewest for label in lost)

    def bears_out(self, assignment: Assignment) -> bool:
        """It is often right, and no label and output that it keeps apart are each other's commonest."""
        label_of = {output: label for label, output in assignment.items()}
        for (label, output), count in self._counts.items():
            rivals = self._counts[label, assignment.get(label) or ""], self._counts[label_of.get(output, ""), output]
            if count >= max(rivals) + _FEWEST_OF_A_CLASS:
                return False
        return self.rows >= _FEWEST_ROWS and self.accuracy(assignment) >= _CLEARLY_BETTER
