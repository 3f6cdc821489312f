"""How each kind of classification server takes a batch of texts, and where it puts its answers."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from semdom.task import Fields
from semdom.victims.answers import ByName
from semdom.victims.base import as_texts, single_texts
from semdom.victims.http.replies import dig
from semdom.victims.names import output_name

_ANSWER_KEYS = ("probabilities", "scores", "predictions", "outputs", "results", "labels")


def _plain_replies(answer: Any) -> Any:
    return next((answer[key] for key in _ANSWER_KEYS if key in answer), None) if isinstance(answer, dict) else answer


class Shape(NamedTuple):
    input_key: str
    texts: Callable[[Sequence[Fields]], list[Any]]
    # One reply for each text. It may raise LookupError, TypeError or AttributeError on another server's answer.
    replies: Callable[[Any], Any] = _plain_replies
    options: dict[str, Any] | None = None
    takes_model: bool = False
    multi_label: bool = False


def _named_pairs(inputs: Sequence[Fields]) -> list[Any]:
    return [fields[0] if len(fields) == 1 else {"text": fields[0], "text_pair": fields[1]} for fields in inputs]


def _vllm_replies(answer: Any) -> list[Any]:
    return [entry["probs"] for entry in sorted(answer["data"], key=lambda entry: entry["index"])]


def vllm_names(answer: Any) -> dict[int, str]:
    """The names of outputs by place. vLLM tells only the name of each text's best."""
    named = [entry for entry in answer["data"] if entry.get("label")]
    return {entry["probs"].index(max(entry["probs"])): output_name(entry["label"]) for entry in named}


def _moderation_replies(answer: Any) -> list[Any]:
    """The service has thresholds of its own, so the categories that it flags are its decision."""
    replies = []
    for result in answer["results"]:
        scores = {output_name(name): score for name, score in result["category_scores"].items() if score is not None}
        flags = dig(result, "categories")
        flagged = tuple(sorted(output_name(name) for name in flags if flags[name])) if flags else None
        replies.append(ByName({name: float(score) for name, score in scores.items()}, flagged))
    return replies


SHAPES = {
    "plain": Shape("inputs", as_texts),
    "huggingface": Shape("inputs", _named_pairs, options={"parameters": {"top_k": 1000, "truncation": True}}),
    # Each text is in a list of its own, as two bare strings would be one pair.
    "tei": Shape("inputs", lambda inputs: list(map(list, inputs)), options={"truncate": True}),
    "vllm": Shape("input", lambda inputs: single_texts(inputs, "vLLM's /classify"), _vllm_replies, takes_model=True),
    "moderation": Shape(
        "input",
        lambda inputs: single_texts(inputs, "A moderation service"),
        _moderation_replies,
        takes_model=True,
        multi_label=True,
    ),
}
