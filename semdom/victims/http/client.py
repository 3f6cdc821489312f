"""The one JSON client: its pace, its retries, and keeping its secrets."""

import asyncio
import base64
import ipaddress
import json
import logging
import os
import time
from collections.abc import Awaitable, Callable, Iterable
from functools import cached_property
from typing import Any
from urllib.parse import unquote

import httpx
import tenacity

from semdom.errors import SemdomError, VictimUnavailable, first_line
from semdom.secrecy import DISTINCTIVE_LENGTH, TOKEN_VARIABLE, without_secrets
from semdom.urls import HIDDEN, public_url, split_url, url_secrets
from semdom.victims.http.loop import THREAD_NAME, each, finish
from semdom.victims.http.replies import reason, retry_after

DEFAULT_RETRIES = 4
DEFAULT_STARTUP = 600.0
_BUSY = {408, 424, 425, 429, 500, 502, 503, 504, 529}
_STARTING = {502, 503, 504}
_ABOUT_THE_REQUEST = {400, 413, 422}
# About the text or about the server: TorchServe gives 503 for any exception, and a firewall 403 for some texts.
_DOUBTFUL = {403, 424, 500, 503}
_STRIKES = 3
_REDIRECTS = 5
_FIRST_PAUSE, _LONGEST_PAUSE, _LONGEST_RETRY_AFTER = 0.25, 10.0, 300.0
_REASON_LENGTH = 300
_log = logging.getLogger("semdom")


class Refused(SemdomError):
    """The server would not take this request, and may take others."""

    def __init__(self, message: str, is_invalid: bool = False) -> None:
        super().__init__(message)
        # It found fault with the request, where it might have crashed on it.
        self.is_invalid = is_invalid


class Unavailable(VictimUnavailable):
    def __init__(self, message: str, status: int | None = None) -> None:
        super().__init__(message)
        self.status = status


class _Failure(Exception):
    """One try. It has no status if no reply came."""

    def __init__(self, problem: str, status: int | None = None, wait: float | None = None) -> None:
        super().__init__(problem)
        self.status, self.wait = status, wait


def _hide_secrets_in_log(record: logging.LogRecord) -> bool:
    if record.threadName == THREAD_NAME:
        record.msg, record.args = without_secrets(record.getMessage()), ()
    return True


logging.getLogger("httpx").addFilter(_hide_secrets_in_log)


def _is_this_machine(host: str) -> bool:
    try:
        address = ipaddress.ip_address(host)
    except ValueError:
        return host.rpartition(".")[2] == "localhost"
    return address.is_loopback or address.is_unspecified


def _read_url(url: str) -> tuple[httpx.URL, str]:
    """The URL without its login, and the login as basic authentication encodes it."""
    parts = split_url(url)
    if parts is None:
        raise SemdomError(
            "There is no telling where the URL's password ends. In a password write @ / ? # as %40 %2F %3F %23, "
            "and after the host write @ as %40."
        )
    try:
        parsed = httpx.URL(public_url(url) + (parts.query and f"?{parts.query}"))
    except httpx.InvalidURL:
        parsed = httpx.URL()
    if parsed.scheme not in ("http", "https") or not parsed.host or (parsed.port or 0) > 65535:
        raise SemdomError("That is not a valid URL. One looks like http://localhost:8000/predict.")
    user, _, password = parts.login.partition(":")
    return parsed, parts.login and base64.b64encode(unquote(f"{user}:{password}").encode()).decode()


class Client:
    """Talks to one server, and to no other.

    Args:
        url: Where requests go.
        token_variable: The environment variable that holds the bearer token, if there is one.
        concurrency: Requests open at once.
        timeout: Seconds for a whole request, to the last byte of its answer.
        rate: The most requests a second.
        retries: Further tries after a time-out, a lost connection or a busy server; 4 by default.
        startup: Seconds to wait for a server that is still starting; 600 by default, or 0 if `retries` is given.
    """

    def __init__(
        self,
        url: str,
        *,
        token_variable: str = TOKEN_VARIABLE,
        concurrency: int = 4,
        timeout: float = 30.0,
        rate: float | None = None,
        retries: int | None = None,
        startup: float | None = None,
    ) -> None:
        self.retries = DEFAULT_RETRIES if retries is None else retries
        self.startup = (DEFAULT_STARTUP if retries is None else 0.0) if startup is None else startup
        if not (
            concurrency > 0 and timeout > 0 and (rate is None or rate > 0) and min(self.retries, self.startup) >= 0
        ):
            raise SemdomError("The concurrency, time-out and rate must be positive; retries and start-up 0 or more.")
        self.url, login = _read_url(url)
        self.name, self.token_variable = public_url(url), token_variable
        self.concurrency, self.timeout, self.rate = concurrency, timeout, rate
        token = os.environ.get(token_variable, "").strip()
        if not (token.isascii() and token.isprintable()):
            raise SemdomError(f"{token_variable} holds a character that no token has.")
        self._secrets = sorted(filter(None, {token, login, *url_secrets(url)}), key=len, reverse=True)
        self._headers = {"Content-Type": "application/json"}
        if login or token:
            self._headers["Authorization"] = f"Basic {login}" if login else f"Bearer {token}"
        self._moved: dict[httpx.URL, httpx.URL] = {}
        self._next_start = 0.0
        self._has_answered = self._has_said_it_waits = False

    def __getstate__(self) -> dict[str, Any]:
        """Each process of --devices opens its own connections."""
        state = {name: value for name, value in vars(self).items() if name != "_http"}
        return state | {"_next_start": 0.0}

    @cached_property
    def _http(self) -> httpx.AsyncClient:
        limits = httpx.Limits(max_connections=None, max_keepalive_connections=self.concurrency)
        # Naming a transport turns off the environment's proxies, which have no business with local traffic.
        transport = httpx.AsyncHTTPTransport(limits=limits) if _is_this_machine(self.url.host) else None
        return httpx.AsyncClient(headers=self._headers, timeout=None, limits=limits, transport=transport)

    def map[T](self, work: Callable[[Any], Awaitable[T]], items: Iterable[Any]) -> list[T]:
        """Run a coroutine that makes requests, one after another, for each item."""
        return finish(each(work, items, self.concurrency))

    async def request(self, body: Any = None, *, path: str | None = None, control: Any = None) -> Any:
        """POST `body`, or GET without one, and return the JSON. Raises Refused or Unavailable.

        `control` is a harmless body. If the server answers it between failures, the failures are about `body`.
        """
        url = self.url if path is None else self.url.copy_with(path=path)
        retrying = tenacity.AsyncRetrying(
            retry=tenacity.retry_if_exception(lambda error: isinstance(error, _Failure)),
            stop=self._should_give_up,
            wait=self._pause,
            before_sleep=self._hold_back,
            reraise=True,
        )
        try:
            response: httpx.Response = await retrying(self._try, url, body, control)
        except _Failure as failure:
            raise self._unavailable(failure) from None
        try:
            return self._without_echoes(response.json())
        except ValueError, RecursionError:
            raise Unavailable(f"{self.name} does not answer in JSON ({self._describe(response)}).") from None

    async def require_any_answer(self, control: Any, remedy: str) -> None:
        """After a refusal: stop if the server has answered nothing yet, and refuses a harmless request too."""
        if not self._has_answered:
            try:
                await self.request(control)
            except Refused as refusal:
                raise Unavailable(f"{refusal} It refuses even a plain sentence. {remedy}") from None

    async def _try(self, url: httpx.URL, body: Any, control: Any) -> httpx.Response:
        for _ in range(min(_STRIKES, self.retries + 1)):
            response = await self._send(url, body)
            if response.is_success:
                return response
            status, wait = response.status_code, retry_after(response)
            if status in _ABOUT_THE_REQUEST:
                break
            is_doubtful = status in _DOUBTFUL and wait is None and control not in (None, body)
            if not (is_doubtful and (await self._send(url, control)).is_success):
                raise _Failure(self._describe(response), status, wait)
        raise Refused(f"{self.name} refused the request ({self._describe(response)}).", status in _ABOUT_THE_REQUEST)

    async def _send(self, url: httpx.URL, body: Any) -> httpx.Response:
        method, content = ("GET", None) if body is None else ("POST", json.dumps(body))
        target = self._moved.get(url, url)
        for _ in range(_REDIRECTS):
            await self._wait_for_turn()
            try:
                async with asyncio.timeout(self.timeout):
                    response = await self._http.request(method, target, content=content)
            except TimeoutError:
                raise _Failure(f"ReadTimeout: no whole answer within the time-out of {self.timeout:g} s") from None
            except (httpx.RequestError, httpx.InvalidURL) as error:
                raise _Failure(without_secrets(first_line(error), self._secrets)) from None
            if response.next_request is None:
                self._has_answered |= response.is_success and body is not None
                self._moved[url] = target
                return response
            target = self._on_this_server(response.next_request.url)
        raise Unavailable(f"{self.name} redirects in circles.")

    def _on_this_server(self, target: httpx.URL) -> httpx.URL:
        """Where a redirect leads, as long as neither the texts nor the token go to a stranger, or unencrypted."""
        ours = self.url
        is_upgrade = (ours.scheme, ours.port, target.scheme, target.port) == ("http", None, "https", None)
        if target.host != ours.host or not (is_upgrade or (target.scheme, target.port) == (ours.scheme, ours.port)):
            elsewhere = without_secrets(str(target), self._secrets)
            raise Unavailable(f"{self.name} redirects to another server, {elsewhere}. If you trust it, give that URL.")
        return target.copy_with(query=target.query or ours.query or None)

    async def _wait_for_turn(self) -> None:
        while (delay := self._next_start - time.monotonic()) > 0:
            await asyncio.sleep(delay)
        self._next_start = time.monotonic() + (1 / self.rate if self.rate else 0.0)

    def _should_give_up(self, state: Any) -> bool:
        failure = state.outcome.exception()
        if failure.status not in (None, *_BUSY) or (failure.wait or 0) > _LONGEST_RETRY_AFTER:
            return True
        is_starting = failure.status in _STARTING and not self._has_answered
        return state.attempt_number > self.retries and not (is_starting and state.seconds_since_start < self.startup)

    @staticmethod
    def _pause(state: Any) -> float:
        back_off = tenacity.wait_exponential(multiplier=_FIRST_PAUSE, max=_LONGEST_PAUSE)
        return state.outcome.exception().wait or back_off(state)

    def _hold_back(self, state: Any) -> None:
        """One request's pause is everyone's. A long wait is explained, once."""
        self._next_start = max(self._next_start, time.monotonic() + state.upcoming_sleep)
        is_starting = state.attempt_number > self.retries
        if (is_starting or state.upcoming_sleep > _LONGEST_PAUSE) and not self._has_said_it_waits:
            self._has_said_it_waits = True
            seconds = self.startup if is_starting else state.upcoming_sleep
            _log.warning("Waiting up to %.0f s for %s (%s).", seconds, self.name, state.outcome.exception())

    def _describe(self, response: httpx.Response) -> str:
        said = without_secrets(reason(response), self._secrets)[:_REASON_LENGTH]
        return f"HTTP {response.status_code}" + (said and f": {said}")

    def _unavailable(self, failure: _Failure) -> Unavailable:
        wait = f"; retry after {failure.wait:.0f} s" if failure.wait else ""
        token, url = f" Check the token in {self.token_variable}.", " Check the URL."
        hint = {401: token, 403: token, 404: url, 405: url}.get(failure.status or 0, "")
        message = f"{self.name} is not answering ({failure}{wait}).{hint} Run the same command again to resume."
        return Unavailable(message, failure.status)

    def _without_echoes(self, answer: Any) -> Any:
        """A server may repeat the request's credentials, and whatever it says can end up in the results."""
        if not self._secrets:
            return answer
        if isinstance(answer, dict):
            return {self._without_echoes(key): self._without_echoes(value) for key, value in answer.items()}
        if isinstance(answer, list):
            return [self._without_echoes(item) for item in answer]
        if isinstance(answer, str):
            for secret in self._secrets:
                answer = answer.replace(secret, HIDDEN) if len(secret) >= DISTINCTIVE_LENGTH else answer
        return answer
