"""From whatever a classifier returns to answers. What its scores mean is left to `scores.py`."""

import math
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from semdom.errors import SemdomError
from semdom.task import Answer
from semdom.victims.names import output_name, output_names


class Row(Answer):
    """Unread scores, one for each output in order."""

    __slots__ = ()


class ByName(Answer):
    """Unread scores that came as {label: score}."""

    __slots__ = ()


class Ranked(Answer):
    """Unread scores that came as {"label", "score"} entries, which often list only the best."""

    __slots__ = ()


UNREAD = (Row, ByName, Ranked)


def parse_replies(replies: Any, count: int, labels: Sequence[str] | None) -> list[Answer]:
    """Answers with their scores as they came. `labels` names the places of a row."""
    rows = _plain(replies)
    if not isinstance(rows, list | tuple) or len(rows) != count:
        got = f"{len(rows)} answers" if isinstance(rows, list | tuple) else f"a {type(rows).__name__}"
        raise SemdomError(f"The victim must return one answer for each text; for {count} it returned {got}.")
    is_matrix = isinstance(replies, np.ndarray) and replies.ndim == 2 and replies.dtype.kind == "f"
    if is_matrix and np.isfinite(replies).all():
        names = _place_names(replies.shape[1], labels)
        return [Row(dict(zip(names, row, strict=True))) for row in rows]
    return [_parse(row, labels) for row in rows]


def _plain(value: Any) -> Any:
    """Arrays, tensors, sparse matrices, data frames and generators as lists."""
    if hasattr(value, "toarray"):
        value = value.toarray()
    if hasattr(value, "columns"):
        return value.to_dict("records")
    return value.tolist() if hasattr(value, "tolist") else list(value) if isinstance(value, Iterator) else value


def _parse(reply: Any, labels: Sequence[str] | None) -> Answer:
    if isinstance(reply, Answer):
        return reply
    reply = _plain(reply)
    if reply is None or isinstance(reply, str | int):
        return Answer({}, ("" if reply is None else output_name(reply),))
    if isinstance(reply, float):
        reply = [reply]
    if isinstance(reply, Mapping) and reply:
        return _parse_mapping(reply, labels)
    if isinstance(reply, set | frozenset) or (isinstance(reply, list | tuple) and _are_all(reply, str)):
        return Answer({}, tuple(sorted(map(output_name, reply))))
    if not isinstance(reply, list | tuple):
        raise _unusable(reply)
    if _are_all(reply, Mapping):
        if not all("label" in entry and "score" in entry for entry in reply):
            raise _unusable(reply)
        return Ranked(_scores(output_names([entry["label"] for entry in reply]), [entry["score"] for entry in reply]))
    if len(reply) == 2 and isinstance(reply[0], str):
        return Ranked(_scores([output_name(reply[0])], reply[1:]))
    return Row(_scores(_place_names(len(reply), labels), reply))


def _parse_mapping(reply: Mapping[Any, Any], labels: Sequence[str] | None) -> Answer:
    if "label" in reply:
        return _parse([reply] if "score" in reply else reply["label"], labels)
    if "labels" in reply and "scores" in reply:  # a zero-shot pipeline's
        return ByName(_scores(output_names(reply["labels"]), reply["scores"]))
    return ByName(_scores(output_names(list(reply)), list(reply.values())))


def _are_all(values: Sequence[Any], kind: type) -> bool:
    return all(isinstance(value, kind) for value in values)


def _place_names(width: int, labels: Sequence[str] | None) -> Sequence[str]:
    if not labels:
        return [str(place) for place in range(width)]
    if width == 1 and len(labels) == 2:
        return labels[1:]
    if width != len(labels):
        raise SemdomError(f"The victim gave {width} scores for a text, but it has {len(labels)} labels.")
    return labels


def _scores(names: Sequence[str], scores: Sequence[Any]) -> dict[str, float]:
    try:
        values = list(map(float, scores))
    except (TypeError, ValueError) as error:
        raise _unusable(scores) from error
    if any(map(math.isnan, values)) or math.isinf(max(values)):
        raise SemdomError(f"The victim's scores are not all numbers: {values[:5]}")
    return dict(zip(names, values, strict=True))


def _unusable(reply: Any) -> SemdomError:
    # The reply itself is not quoted, as it may hold anything.
    return SemdomError(
        f"The victim answered with a {type(reply).__name__} that holds neither labels nor scores. For each text it "
        "must give a label, a list of labels, a score, a row of scores or {label: score}."
    )
