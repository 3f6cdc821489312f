"""Taking secrets out of a message before it is shown or stored."""

import os
import re
from collections.abc import Iterable

from semdom.urls import HIDDEN, public_url

TOKEN_VARIABLE = "SEMDOM_TOKEN"
# A shorter secret, such as the "none" given to a server that wants no key, may also be part of an innocent word.
DISTINCTIVE_LENGTH = 6
_TOKEN_VARIABLES = re.compile(r"SEMDOM_\w*TOKEN")
_URL = re.compile(r"(?<=\w)://\S+")
_CLOSING_MARKS = "'\"`>)]},.;:"
# What comes before a secret, and then the secret.
_GIVEAWAYS = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        r"(authorization\W{1,5}(?:bearer|basic|token) +)[^\s'\"]+",
        r"(\bbearer +)(?!tokens?\b)[\w.~+/=-]{6,}",
        r"(\b(?:api[-_]?key|access[-_]token)['\"]?(?:=|: ?)['\"]?)[^\s'\"&]{6,}",
        # requests and urllib3 quote a path and its query without the host.
        r"((?<![^\s'\"(])/[^\s?'\"(]*\?)[^\s'\"]+",
        # A parser takes the start of a password that holds a slash for the port.
        r"((?:(?:invalid|nonnumeric) port:|port could not be cast to integer value as) ')[^']+",
    )
]


def without_secrets(message: str, known: Iterable[str] = ()) -> str:
    """Hides the `known` secrets, our variables' tokens, URLs' passwords and queries, and credentials in headers."""
    tokens = [value.strip() for name, value in os.environ.items() if _TOKEN_VARIABLES.fullmatch(name)]
    for secret in sorted(filter(None, {*known, *tokens}), key=len, reverse=True):
        pattern = re.escape(secret)
        message = re.sub(pattern if len(secret) >= DISTINCTIVE_LENGTH else rf"(?<!\w){pattern}(?!\w)", HIDDEN, message)
    message = _URL.sub(_public_part, message)
    for giveaway in _GIVEAWAYS:
        message = giveaway.sub(rf"\1{HIDDEN}", message)
    return message


def _public_part(match: re.Match[str]) -> str:
    url = match[0].rstrip(_CLOSING_MARKS)
    return public_url(url) + match[0][len(url) :]
