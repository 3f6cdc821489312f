"""Matching the victim's outputs with the data's labels."""

import re
from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

from semdom.data.names import UNLABELLED
from semdom.errors import SemdomError
from semdom.task import NO_LABEL
from semdom.victims.evidence import Evidence
from semdom.victims.names import find_name, is_quiet, output_name

_LISTED = 20
_NUMBER = re.compile(r"-?\d+")
_TRUTH_VALUES = {"false": "0", "true": "1"}
# A few words that could name a class, where nothing but the victim's answers says what the classes are.
_NAME = re.compile(r"-?\w[\w/&+#.-]*( [\w/&+#.-]+){0,2}")
_EXCUSES = {*"i sorry cannot unable unknown unsure error refused refusal n/a".split()}


class Outputs(NamedTuple):
    """What is known of a victim's outputs."""

    names: list[str]
    # They have places, so that numbers can stand for them.
    ordered: bool
    # There are no others. A victim that answers with its top label alone may have some that it has not shown yet.
    complete: bool
    # It answers in words of its own, of which some may be no class.
    free_text: bool = False
    # The name made up for what a lone score stands against.
    made_up: str | None = None
    multi_label: bool = False


class LabelMap(NamedTuple):
    """New names for the victim's outputs and the data's labels, under which the two agree."""

    victim: dict[str, str]
    data: dict[str, str | None]
    classes: list[str]


def are_numbers(names: Iterable[str]) -> bool:
    return all(_NUMBER.fullmatch(name) for name in names)


def could_be_class(answer: str, labels: Collection[str]) -> bool:
    """Whether an answer in free text is more likely a class than a refusal, or a sentence about a class."""
    if find_name(answer, labels):
        return True
    words = answer.split()
    talks_of_a_label = not is_quiet(answer) and any(label in words for label in labels)
    return bool(_NAME.fullmatch(answer)) and _EXCUSES.isdisjoint(words) and not talks_of_a_label


def match_labels(
    labels: Sequence[str], needed: Collection[str], outputs: Outputs, given: Sequence[str], evidence: Evidence
) -> LabelMap:
    """Match by name, or by position where one side has only numbers and the victim's answers bear that out.

    `labels` are all of the data's, in its order; `needed` are those of the rows to attack. `given` is --labels.
    """
    renames, by_number = _read_given(given, outputs) if given else (_plain_renames(labels, outputs, evidence), [])
    names = [renames.get(output, output) for output in outputs.names]
    known = list(dict.fromkeys([*names, *renames.values(), *by_number]))
    by_number = by_number or (names if outputs.ordered and outputs.complete else [])
    data = {label: _class_of(label, known, by_number, outputs) for label in labels}
    if not given and (in_order := _numbers_in_order(labels, outputs, data, evidence)):
        if are_numbers(outputs.names):
            renames, known = {output: label for label, output in in_order.items()}, list(in_order)
        data = {label: renames.get(output, output) for label, output in in_order.items()}
    unknown = {label for label, name in data.items() if name is not None and name not in (*known, NO_LABEL)}
    matching = _Matching(outputs, renames, data, evidence)
    if missing := sorted(unknown.intersection(needed)):
        matching.refuse_unknown(missing, nothing_matches=set(known).isdisjoint(data.values()))
    if not given:
        matching.refuse_another_order()
    if outputs.complete:
        data = {label: name for label, name in data.items() if label not in unknown}
    renames = {output: name for output, name in renames.items() if output != name}
    if outputs.free_text:
        return _with_listed_classes(renames, data, known, [*renames.values(), *by_number])
    return LabelMap(renames, data, sorted({*known, *filter(None, data.values())} - {NO_LABEL}))


def _listed(names: Sequence[str]) -> str:
    return ", ".join(names[:_LISTED]) + (f" and {len(names) - _LISTED} more" if len(names) > _LISTED else "")


def _read_given(given: Sequence[str], outputs: Outputs) -> tuple[dict[str, str], list[str]]:
    """--labels as new names for outputs, and as the names of the data's numbered classes."""
    listed = _listed(outputs.names)
    if any("=" in entry for entry in given):
        renames = {}
        for old, _, new in (entry.partition("=") for entry in given):
            output = find_name(output_name(old), outputs.names)
            if output is None and outputs.complete:
                raise SemdomError(f"--labels renames {old!r}, but the victim's outputs are {listed}.")
            renames[output or output_name(old)] = output_name(new or old)
        return renames, []
    names = [output_name(name) for name in given]
    matches = {output: name for output in outputs.names if (name := find_name(output, names))}
    if outputs.made_up and len(others := set(names) - set(matches.values())) == 1:
        matches.setdefault(outputs.made_up, others.pop())
    by_name = len(matches) == len(outputs.names) or (outputs.free_text and matches)
    if not outputs.names or (by_name and not (outputs.ordered and are_numbers(outputs.names))):
        return matches, names
    if not outputs.ordered:
        raise SemdomError(f"Write --labels as OUTPUT=LABEL pairs; the victim's outputs are {listed}.")
    if outputs.complete and len(names) != len(outputs.names):
        raise SemdomError(f"--labels has {len(names)} names, but the victim has {len(outputs.names)} outputs.")
    return dict(zip(outputs.names if outputs.complete else map(str, range(len(names))), names, strict=True)), names


def _plain_renames(labels: Sequence[str], outputs: Outputs, evidence: Evidence) -> dict[str, str]:
    """The names that outputs plainly have in the data, though the victim does not say so."""
    labels = [label for label in labels if label != UNLABELLED]
    if outputs.made_up:
        others = [label for label in labels if not find_name(output_name(label), outputs.names[1:])]
        return {outputs.made_up: others[0]} if len(others) == 1 and (len(labels) == 2 or is_quiet(others[0])) else {}
    nameless = outputs.complete and are_numbers(outputs.names) and len(labels) == len(outputs.names)
    if outputs.multi_label and nameless and not are_numbers(map(output_name, labels)):
        # The order of the data's 0/1 columns, or the one that scikit-learn gives to lists of labels.
        orders = [dict(zip(order, outputs.names, strict=True)) for order in (labels, sorted(labels))]
        best = max(filter(evidence.bears_out, orders), key=evidence.accuracy, default={})
        return {output: label for label, output in best.items()}
    return {}


def _class_of(label: str, known: Sequence[str], by_number: Sequence[str], outputs: Outputs) -> str | None:
    name = output_name(label)
    if found := find_name(name, known):
        return found
    if name == UNLABELLED:
        return None
    number = _TRUTH_VALUES.get(name, name)
    if number.isdecimal() and int(number) < len(by_number):
        return by_number[int(number)]
    if outputs.multi_label and not name.isdecimal() and (is_quiet(name) or name == "neutral") and outputs.complete:
        return NO_LABEL
    same = [output for output in known if _TRUTH_VALUES.get(output, output) == number]
    return same[0] if same else name


def _numbers_in_order(
    labels: Sequence[str], outputs: Outputs, data: dict[str, str | None], evidence: Evidence
) -> dict[str, str] | None:
    """The output of each label where the data counts from -1 or 1, and the victim from 0."""
    if not (outputs.ordered and are_numbers(labels) and len(labels) == len(outputs.names) > 1):
        return None
    in_order = dict(zip(sorted(labels, key=int), outputs.names, strict=True))
    if set(data.values()) == set(outputs.names) or outputs.multi_label:
        return None
    return in_order if evidence.accuracy(in_order) >= max(0.5, evidence.accuracy(data) - 0.15) else None


def _with_listed_classes(
    renames: dict[str, str], data: dict[str, str | None], known: list[str], given: list[str]
) -> LabelMap:
    """Free text is a class if the data or the user lists it. Only where they list too few do the answers count."""
    # The data's spelling holds, as the victim's may vary.
    spelt = {name: output_name(label) for label, name in data.items() if name and name not in given}
    spelt = {name: label for name, label in spelt.items() if find_name(name, [label])}
    data = {label: spelt.get(name or "", name) for label, name in data.items()}
    classes = {*given, *filter(None, data.values())}
    answered = {spelt.get(name, name) for name in known}
    if answered and any(answered <= pair for pair in ({"0", "1"}, {*_TRUTH_VALUES})) and UNLABELLED not in data:
        answered = {"0", "1"} if are_numbers(answered) else {*_TRUTH_VALUES}
    if UNLABELLED in data and answered | classes == {"1"}:
        data[UNLABELLED], answered = UNLABELLED, {UNLABELLED, "1"}
    if len(classes) < 2 or (not given and are_numbers(answered)):
        classes |= answered
    return LabelMap(renames, data, sorted(classes))


class _Matching(NamedTuple):
    """A match, held against the victim's answers."""

    outputs: Outputs
    renames: dict[str, str]
    data: dict[str, str | None]
    evidence: Evidence

    @property
    def names(self) -> list[str]:
        return [self.renames.get(output, output) for output in self.outputs.names]

    @property
    def present(self) -> dict[str, str | None]:
        """The output of each label."""
        output_of = dict(zip(self.names, self.outputs.names, strict=True))
        return {label: output_of.get(name) for label, name in self.data.items() if name is not None}

    def _likely(self) -> dict[str, str]:
        labels = list(self.data) if len(self.data) == len(self.outputs.names) else list(self.present)
        if len(labels) == len(self.outputs.names) and are_numbers(self.outputs.names):
            # Most libraries sort their classes, and a few rows cannot place every one of many.
            in_order = dict(zip(sorted(labels), self.outputs.names, strict=True))
            if not are_numbers(labels) and self.evidence.bears_out(in_order):
                return in_order
        likely = self.evidence.likely(labels, self.outputs.names)
        return likely if self.evidence.places(likely) else {}

    def _hint(self, likely: dict[str, str]) -> str:
        label_of = {output: label for label, output in likely.items()}
        if self.outputs.ordered and self.outputs.complete and len(label_of) == len(self.outputs.names):
            entries = [label_of[output] for output in self.outputs.names]
        else:
            # An output that no label takes must not keep a number that one of them has.
            label_of |= {
                output: f"output {output}" for output in self.outputs.names if output in likely.keys() - label_of
            }
            entries = [f"{output}={label_of[output]}" for output in self.outputs.names if output in label_of]
        return (
            f"On {self.evidence.rows} rows the victim is {self.evidence.accuracy(likely):.0%} right with "
            f"--labels '{','.join(entries)}'."
        )

    def refuse_unknown(self, missing: list[str], nothing_matches: bool) -> None:
        """A label that the victim has not shown may be one that it has, unless its rows all get another name."""
        found = {label: output for label, output in self.present.items() if output}
        free = set(self.outputs.names) - set(found.values())
        usual = {label: self.evidence.usual_output(label) or "" for label in missing}
        renamed = {label: output for label, output in usual.items() if output in free}
        if not (self.outputs.complete or nothing_matches or renamed):
            return
        likely = self._likely() or found | renamed
        hint = "Mend the label, or name the outputs with --labels: all of them in order, or as OUTPUT=LABEL pairs."
        if self.evidence.rows and likely.keys() >= {*(renamed or missing)}:
            hint = self._hint(likely)
        shown = _listed(self.names or [repr(answer[:60]) for answer in self.evidence.outputs[:3]])
        raise SemdomError(
            f"The data has the label {min(renamed or missing)!r}, but the victim's outputs are {shown}. {hint}"
        )

    def refuse_another_order(self) -> None:
        present = self.present
        if not are_numbers(_TRUTH_VALUES.get(label, output_name(label)) for label in present):
            return
        likely = self.evidence.likely(list(present), self.outputs.names)
        if likely and self.evidence.prefers(likely, present):
            keep = self.names if self.outputs.complete else [f"{name}={name}" for name in self.names]
            hint = self._hint(likely) if self.evidence.places(likely) else "Name the outputs in order with --labels."
            raise SemdomError(
                f"Matched by position, the victim is only {self.evidence.accuracy(present):.0%} right, so the orders "
                f"probably differ. {hint} To keep this order, pass --labels '{','.join(keep)}'."
            )
