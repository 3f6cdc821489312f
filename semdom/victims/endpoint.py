"""A classifier behind HTTP as a victim."""

import os
import threading
import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from email.utils import parsedate_to_datetime
from typing import Any, Literal

import httpx

from semdom.errors import SemdomError, VictimUnavailable
from semdom.task import Answer, Fields
from semdom.urls import public_url
from semdom.victims.base import Victim, read_answers

TOKEN_VARIABLE = "SEMDOM_TOKEN"
_BUSY = {408, 425, 429, 502, 503, 504}
_ABOUT_THE_TEXT = {400, 413, 422, 500}
_LONGEST_WAIT = 300.0
_ANSWER_KEYS = ("probabilities", "scores", "predictions", "outputs", "results", "labels")


def _retry_after(response: httpx.Response) -> float | None:
    value = response.headers.get("Retry-After", "")
    try:
        return max(
            0.0,
            float(value) if value[:1].isdigit() else parsedate_to_datetime(value).timestamp() - time.time(),
        )
    except ValueError:
        return None


class Endpoint(Victim):
    """POSTs {"inputs": [...]}, with the bearer token in SEMDOM_TOKEN if that is set.

    Args:
        url: Where to post.
        shape: "huggingface" sends pairs as {"text", "text_pair"} and asks for every label's score.
        input_key: The request's key for the texts.
        batch_size: Texts in one request.
        concurrency: Requests open at once.
        timeout: Seconds to wait for an answer.
        rate: The most requests a second.
        retries: Further tries after a time-out, a lost connection or a busy server.
    """

    def __init__(
        self,
        url: str,
        shape: Literal["plain", "huggingface"] = "plain",
        input_key: str = "inputs",
        batch_size: int = 32,
        concurrency: int = 4,
        timeout: float = 30.0,
        rate: float | None = None,
        retries: int = 4,
    ) -> None:
        if min(batch_size, concurrency, timeout, 1 if rate is None else rate) <= 0 or retries < 0:
            raise SemdomError("The endpoint's batch size, concurrency, time-out and rate must be positive.")
        self._arguments = (url, shape, input_key, batch_size, concurrency, timeout, rate, retries)
        self.url, self.shape, self.input_key = url, shape, input_key
        self.batch_size, self.concurrency, self.retries = batch_size, concurrency, retries
        self._gap = 1 / rate if rate else 0.0
        self._token = os.environ.get(TOKEN_VARIABLE, "").strip()
        if not (self._token.isascii() and self._token.isprintable()):
            raise SemdomError(f"{TOKEN_VARIABLE} holds a character that no token has.")
        headers = {"Authorization": f"Bearer {self._token}"} if self._token else {}
        self._client = httpx.Client(headers=headers, timeout=timeout)
        self._clock = threading.Lock()
        self._next_start = 0.0

    def __reduce__(self) -> Any:
        """Each process of --devices opens its own connections."""
        return Endpoint, self._arguments

    def __call__(self, inputs: Sequence[Fields]) -> list[Answer]:
        batches = [inputs[start : start + self.batch_size] for start in range(0, len(inputs), self.batch_size)]
        with ThreadPoolExecutor(self.concurrency) as pool:  # on an error, map cancels the requests not yet sent
            return [answer for answers in pool.map(self._classify, batches) for answer in answers]

    def _classify(self, inputs: Sequence[Fields]) -> list[Answer]:
        texts: list[Any] = [fields[0] if len(fields) == 1 else fields for fields in inputs]
        body: dict[str, Any] = {self.input_key: texts}
        if self.shape == "huggingface":
            pairs = [text if isinstance(text, str) else {"text": text[0], "text_pair": text[1]} for text in texts]
            body = {self.input_key: pairs, "parameters": {"top_k": 1000}}
        response = self._post(body)
        # A server may echo the request's headers, and whatever it says can end up in the results.
        if self._token and self._token in response.text:
            response = httpx.Response(200, text=response.text.replace(self._token, "***"))
        try:
            outputs = response.json()
        except ValueError as error:
            raise VictimUnavailable(f"{public_url(self.url)} does not answer in JSON.") from error
        if isinstance(outputs, dict):
            outputs = next((outputs[key] for key in _ANSWER_KEYS if key in outputs), outputs)
        return read_answers(outputs, len(inputs), None)

    def _wait_for_turn(self) -> None:
        while True:
            with self._clock:
                delay = self._next_start - time.monotonic()
                if delay <= 0:
                    self._next_start = time.monotonic() + self._gap
                    return
            time.sleep(delay)

    def _post(self, body: dict[str, Any]) -> httpx.Response:
        for attempt in range(self.retries + 1):
            self._wait_for_turn()
            wait, status = 0.25 * 2**attempt, None
            try:
                response = self._client.post(self.url, json=body)
            except (httpx.TransportError, httpx.InvalidURL) as error:
                problem = type(error).__name__  # its message may quote the URL or a header
            else:
                if response.is_success:
                    return response
                status, problem = response.status_code, f"HTTP {response.status_code}"
                # Finding the row behind a 500 takes many requests, so it gets one retry and no back-off.
                wait = _retry_after(response) or (0.0 if status == 500 else wait)
                if status not in _BUSY and (status != 500 or attempt > 0):
                    break
            if wait > _LONGEST_WAIT:
                problem += f", retry after {wait:.0f} s"
                break
            with self._clock:  # the pause holds back every thread
                self._next_start = max(self._next_start, time.monotonic() + wait)
        if status in _ABOUT_THE_TEXT:
            raise SemdomError(f"{public_url(self.url)} answered {problem}.")
        hint = f" Check the token in {TOKEN_VARIABLE}." if status in (401, 403) else ""
        raise VictimUnavailable(
            f"{public_url(self.url)} is not answering ({problem}).{hint} Run the same command again to resume."
        )
