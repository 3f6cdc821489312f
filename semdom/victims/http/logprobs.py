"""The probabilities of classes, from those of the tokens that a chat model weighed as it wrote one's name."""

import math
import re
from collections.abc import Sequence
from typing import Any

from semdom.victims.http.replies import dig

_FLOOR = 1e-9
_JOINERS = ("_", "-", "/", " ")


def _letters(text: str) -> str:
    """Without case, spaces and marks, but with the sign of a number."""
    return "".join(re.findall(r"[^\W_]|-(?=\d)", text.casefold()))


def _tokens(listed: Any) -> list[tuple[str, float]]:
    pairs = [(dig(entry, "token"), dig(entry, "logprob")) for entry in listed] if isinstance(listed, list) else []
    return [
        (token, math.exp(min(0.0, logprob)))
        for token, logprob in pairs
        if isinstance(token, str) and isinstance(logprob, int | float) and not math.isnan(logprob)
    ]


def class_scores(steps: Any, classes: Sequence[str]) -> dict[str, float]:
    """Shares of the probability that went to any class. Empty if the server gave no rival tokens.

    It follows the written tokens until they fit only one class. Each token that was passed over on the way gives its
    probability to the classes that it could have begun.
    """
    spelt = {name: _letters(name) for name in classes}

    def fitting(before: str, token: str) -> list[str]:
        start = _letters(before + token)
        if start == _letters(before) and start in spelt.values() and token not in _JOINERS:  # the name ends here
            return [name for name in classes if spelt[name] == start]
        return [name for name in classes if start and spelt[name].startswith(start)]

    weights, written, reach = dict.fromkeys(classes, _FLOOR), "", 1.0
    for step in steps if isinstance(steps, list) else []:
        own, rivals = _tokens([step]), _tokens(dig(step, "top_logprobs"))
        if not (own and rivals):
            return {}
        ((token, probability),) = own
        for rival, share in rivals:
            names = fitting(written, rival) if rival != token else []
            for name in names:
                weights[name] += reach * share / len(names)
        left, written, reach = fitting(written, token), written + token, reach * probability
        if len(left) == 1:
            break
    else:  # not every server lists the token that ends the answer
        left = fitting(written, "")
    if len(left) != 1:
        return {}
    weights[left[0]] += reach
    total = sum(weights.values())
    return {name: weight / total for name, weight in weights.items()}
