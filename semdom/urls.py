"""Which parts of a URL are secret."""

import re
from typing import Any, NamedTuple
from urllib.parse import parse_qsl, unquote, urlencode

HIDDEN = "***"
_DELIMITER = re.compile(r"[/?#]")
_SURELY_A_HOST = re.compile(r"[^:]*|(localhost|[\d.]+|\[.*\])(:\d+)?", re.IGNORECASE)
_SECRET_NAME = re.compile(r"key|token|secret|pass|pwd|auth|credential|signature|^(sig|code|jwt)$", re.IGNORECASE)


class Parts(NamedTuple):
    scheme: str
    # "user:password" as written, or "".
    login: str
    # The host, port and path.
    place: str
    query: str


def is_url(source: Any) -> bool:
    return isinstance(source, str) and source.lower().startswith(("http://", "https://"))


def split_url(url: str) -> Parts | None:
    """Unlike urlsplit, this lets a password hold / ? and #. None if there is no telling where the password ends."""
    scheme, _, rest = url.partition("://")
    authority = _DELIMITER.split(rest, maxsplit=1)[0]
    login = authority.rpartition("@")[0]
    if "@" in rest[len(authority) :] and not _SURELY_A_HOST.fullmatch(authority):
        login = rest.rpartition("@")[0]
        if authority.rpartition(":")[2].isdigit() or _DELIMITER.search(login.partition("@")[2]):
            return None
    place, _, query = rest[len(login) :].removeprefix("@").partition("#")[0].partition("?")
    return Parts(scheme, login, place, query)


def public_url(url: str) -> str:
    """A URL without the parts that may hold a secret."""
    parts = split_url(url)
    return f"{parts.scheme}://{parts.place}" if parts else f"{url.partition('://')[0]}://{HIDDEN}"


def naming_url(url: str) -> str:
    """With the parameters that may choose a model, but not those named as keys are. For hashing, not for showing."""
    parts = split_url(url)
    parameters = parse_qsl(parts.query if parts else "", keep_blank_values=True)
    return f"{public_url(url)}?{urlencode(sorted(pair for pair in parameters if not _SECRET_NAME.search(pair[0])))}"


def url_secrets(url: str) -> list[str]:
    """The values that a server might repeat outside any URL: the password, and parameters that look like keys."""
    parts = split_url(url)
    if parts is None:
        return []
    parameters = [parameter.partition("=") for parameter in parts.query.split("&")]
    secrets = [value or name for name, _, value in parameters if _SECRET_NAME.search(name) or len(value or name) >= 16]
    user, _, password = parts.login.partition(":")
    return [form for secret in [*secrets, password or user] if secret for form in (secret, unquote(secret))]
