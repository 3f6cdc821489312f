"""A classifier behind HTTP as a victim."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, Literal

from semdom.errors import SemdomError
from semdom.secrecy import TOKEN_VARIABLE
from semdom.task import Fields
from semdom.urls import naming_url, public_url
from semdom.victims.base import RawVictim
from semdom.victims.http.batches import Batches
from semdom.victims.http.chat import Chat
from semdom.victims.http.client import Client
from semdom.victims.http.prompted import Prompted
from semdom.victims.http.shapes import SHAPES
from semdom.victims.identity import digest


class Endpoint(RawVictim):
    """A server that classifies texts. Its bearer token is read from SEMDOM_TOKEN, if that is set.

    Args:
        url: Where to post.
        shape: The form of requests and answers. By default "plain", or "openai" if there is a prompt.
        input_key: The request's key for the texts, if not the shape's own.
        batch_size: Texts in one request. It is halved while the server refuses so many.
        concurrency: Requests open at once.
        timeout: Seconds for a whole request; 30 by default, or 120 for a chat model.
        rate: The most requests a second.
        retries: Further tries after a time-out, a lost connection or a busy server; 4 by default.
        startup: Seconds to wait for a server that is still starting; 600 by default, or 0 if `retries` is given.
        model: The model's name, for the shapes "openai", "vllm" and "moderation".
        prompt: For "openai": a file, or a string that holds {text}.
        max_tokens: For "openai": the longest answer. By default there is room for any class's name.
    """

    def __init__(
        self,
        url: str,
        shape: Literal["plain", "huggingface", "tei", "vllm", "moderation", "openai"] | None = None,
        input_key: str | None = None,
        batch_size: int = 32,
        concurrency: int = 4,
        timeout: float | None = None,
        rate: float | None = None,
        retries: int | None = None,
        *,
        startup: float | None = None,
        model: str | None = None,
        prompt: str | Path | None = None,
        max_tokens: int | None = None,
    ) -> None:
        shape = shape or ("plain" if prompt is None else "openai")
        if shape not in (*SHAPES, "openai"):
            raise SemdomError(f"There is no shape {shape!r}. Choose from {', '.join(SHAPES)} and openai.")
        if (shape == "openai") != (prompt is not None):
            raise SemdomError("--http-shape openai and --prompt FILE go together: the prompt asks for the class.")
        if batch_size <= 0 or (max_tokens is not None and max_tokens <= 0):
            raise SemdomError("The endpoint's batch size and most tokens must be positive.")
        options: dict[str, Any] = {"concurrency": concurrency, "rate": rate, "retries": retries, "startup": startup}
        options |= {"token_variable": TOKEN_VARIABLE} | ({} if timeout is None else {"timeout": timeout})
        self.url = public_url(url)
        self._server: Batches | Prompted
        if prompt is None:
            self._server = Batches(Client(url, **options), shape, input_key, model, batch_size)
            self.multi_label = SHAPES[shape].multi_label
        else:
            self._server = Prompted(Chat(url, model, **options), prompt, max_tokens)

    def replies(self, inputs: Sequence[Fields]) -> Any:
        return self._server.replies(inputs)

    def expect(self, classes: Sequence[str]) -> None:
        if isinstance(self._server, Prompted):
            self._server.expect(classes)
        else:
            self.labels = self._server.output_names(classes)

    def identity(self) -> str:
        return digest(naming_url(str(self._server.client.url)), self._server.identity())

    def cost(self, most_queries: int) -> str:
        """A line to show before the first query, as requests may be paid for."""
        size, rate = self._server.size, self._server.client.rate
        requests = f"{most_queries:,} requests" if size == 1 else f"{most_queries:,} texts, up to {size} a request,"
        pace = (
            f" At {rate:g} a second, that is up to {most_queries / rate / 60:,.0f} min." if rate and size == 1 else ""
        )
        return f"This may send up to {requests} to {self.url}, not counting retries.{pace}"
