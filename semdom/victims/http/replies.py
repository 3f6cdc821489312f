"""What an HTTP reply says, apart from its answer."""

import re
import time
from email.utils import parsedate_to_datetime
from typing import Any

import httpx

_REASON_KEYS = ("error", "message", "detail", "msg")


def dig(value: Any, *path: str | int) -> Any:
    """What lies at a path in JSON, or None."""
    try:
        for step in path:
            value = value[step]
    except LookupError, TypeError:
        return None
    return value


def retry_after(response: httpx.Response) -> float | None:
    value = response.headers.get("Retry-After", "")
    try:
        seconds = float(value) if value[:1].isdigit() else parsedate_to_datetime(value).timestamp() - time.time()
    except ValueError:
        return None
    return max(0.0, seconds)


def reason(response: httpx.Response) -> str:
    """The server's own words on one line. They may hold secrets."""
    try:
        said = _message(response.json())
    except ValueError, RecursionError:
        said = re.sub(r"<[^<>]*>", " ", response.text)
    return " ".join("".join(letter if letter.isprintable() else " " for letter in said[:10_000]).split())


def _message(said: Any) -> str:
    if isinstance(said, list):
        return "; ".join(map(_message, said))
    if isinstance(said, dict) and (parts := [_message(said[key]) for key in _REASON_KEYS if said.get(key)]):
        # FastAPI names the field at fault apart from the message.
        field = [".".join(map(str, said["loc"]))] if isinstance(said.get("loc"), list) else []
        return ": ".join(field + parts)
    return str(said or "")
