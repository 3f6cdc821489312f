"""Matching the victim's outputs with the data's labels."""

from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

import numpy as np
from scipy.optimize import linear_sum_assignment

from semdom.data.examples import UNLABELLED
from semdom.errors import SemdomError
from semdom.victims.base import output_name

_FEWEST_ROWS = 6
_CLEARLY_BETTER = 0.3


class LabelMap(NamedTuple):
    """New names for the victim's outputs and the data's labels, under which the two agree."""

    victim: dict[str, str]
    data: dict[str, str | None]


def prediction(answer: Mapping[str, float]) -> str:
    return max(answer, key=answer.__getitem__)


def match_labels(
    data_labels: Collection[str],
    declared: Sequence[str] | None,
    given: Sequence[str],
    probes: Sequence[tuple[str | None, Mapping[str, float]]],
) -> LabelMap:
    """Match by name, or by position where one side has only numbers and the victim's answers bear that out.

    `declared` names the victim's outputs in order, `given` is the user's --labels, and `probes` are
    some rows' labels with the victim's answers.
    """
    seen = {name for _, answer in probes for name in answer}
    outputs = list(declared or sorted(seen, key=lambda name: (len(name), name)))
    ordered = bool(declared) or all(name.isdigit() for name in outputs)
    # A victim that answers with its top label alone may have others that it has not shown yet.
    complete = bool(declared) or all(len(answer) == len(seen) > 1 for _, answer in probes)
    renames, by_number = _read_given(given, outputs, ordered, complete)
    names = [renames.get(output, output) for output in outputs]
    known = {*names, *renames.values(), *by_number}
    by_number = by_number or (names if ordered and complete else [])

    def matched(label: str) -> str | None:
        if label in known:
            return label
        if label == UNLABELLED:
            return None
        return by_number[int(label)] if label.isdigit() and int(label) < len(by_number) else label

    labels = LabelMap(renames, {label: matched(label) for label in sorted(data_labels)})
    unknown = [label for label, name in labels.data.items() if name is not None and name not in known]
    pairs = [(label, prediction(answer)) for label, answer in probes if label and labels.data[label]]
    likely, likely_accuracy = _likely_mapping(pairs, outputs, [label for label in labels.data if labels.data[label]])
    flag = ",".join(likely[name] if ordered and complete else f"{name}={likely[name]}" for name in likely)
    evidence = f"On {len(pairs)} rows the victim is {likely_accuracy:.0%} right with --labels '{flag}'."
    if unknown and (complete or known.isdisjoint(labels.data.values())):
        hint = evidence if len(likely) == len(outputs) else "Mend the label, or name the outputs with --labels."
        raise SemdomError(
            f"The data has the label {unknown[0]!r}, but the victim's outputs are {', '.join(names[:20])}. {hint}"
        )
    if not given and len(pairs) >= _FEWEST_ROWS and all(label.isdigit() for label, _ in pairs):
        accuracy = np.mean([labels.data[label] == output for label, output in pairs])
        if likely_accuracy - accuracy >= _CLEARLY_BETTER and likely_accuracy >= 0.6 and len(likely) == len(outputs):
            raise SemdomError(
                f"Matched by position, the victim is only {accuracy:.0%} right, so the orders probably differ. "
                f"{evidence} To keep this order, pass --labels '{','.join(names)}'."
            )
    return labels


def _read_given(
    given: Sequence[str], outputs: list[str], ordered: bool, complete: bool
) -> tuple[dict[str, str], list[str]]:
    """--labels as new names for outputs, and as the names of the data's numbered classes."""
    if any("=" in entry for entry in given):
        pairs = (entry.partition("=") for entry in given)
        return {output_name(old): output_name(new or old) for old, _, new in pairs}, []
    names = [output_name(name) for name in given]
    numbered = all(name.isdigit() for name in outputs)
    if not names or (not numbered and set(outputs) <= set(names)):
        return {}, names
    if not ordered:
        raise SemdomError(f"Write --labels as OUTPUT=LABEL pairs; the victim's outputs are {', '.join(outputs)}.")
    if complete and len(names) != len(outputs):
        raise SemdomError(f"--labels has {len(names)} names, but the victim has {len(outputs)} outputs.")
    return dict(zip(outputs if complete else map(str, range(len(names))), names, strict=True)), names


def _likely_mapping(
    pairs: Sequence[tuple[str, str]], outputs: list[str], labels: list[str]
) -> tuple[dict[str, str], float]:
    counts = np.zeros((len(outputs), len(labels)))
    for label, output in pairs:
        counts[outputs.index(output), labels.index(label)] += 1
    if len(labels) > len(outputs):
        return {}, 0.0
    rows, columns = linear_sum_assignment(counts, maximize=True)
    mapping = {outputs[row]: labels[column] for row, column in zip(rows, columns, strict=True)}
    return mapping, counts[rows, columns].sum() / max(1, len(pairs))
