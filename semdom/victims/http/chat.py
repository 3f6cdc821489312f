"""A chat model behind OpenAI's protocol."""

import re
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any

from semdom.victims.http.client import Client, Refused, Unavailable
from semdom.victims.http.loop import finish
from semdom.victims.http.replies import dig

# Not the victim's variable, so that its token goes to no other server by default.
CHAT_TOKEN_VARIABLE = "SEMDOM_CHAT_TOKEN"
CHAT_TIMEOUT = 120.0
_COMPLETIONS = "/chat/completions"


def _api_root(path: str) -> str:
    path = path.rstrip("/")
    is_named = path.endswith(_COMPLETIONS) or re.search(r"/v\d\w*(/openai)?$", path)
    return path.removesuffix(_COMPLETIONS) if is_named else f"{path}/v1"


def text_of(choice: Any) -> str:
    content = dig(choice, "message", "content")
    return content if isinstance(content, str) else ""


class Chat:
    """Asks at temperature 0. Nothing is sent before the first use.

    Args:
        url: The server's base URL, its /v1, or the whole path of its chat completions.
        model: The model's name. By default, the one that the server lists.
        token_variable: The environment variable that holds the bearer token, if there is one.
        client_options: concurrency, timeout, rate, retries and startup, as `Client` takes them.
    """

    def __init__(
        self, url: str, model: str | None = None, *, token_variable: str = CHAT_TOKEN_VARIABLE, **client_options: Any
    ) -> None:
        options: dict[str, Any] = {"timeout": CHAT_TIMEOUT} | client_options
        self.client = Client(url, token_variable=token_variable, **options)
        self._root = _api_root(self.client.url.path)
        self.client.url = self.client.url.copy_with(path=self._root + _COMPLETIONS)
        self._named_model = model
        self._limit_key = "max_tokens"
        self._refused_extras: set[str] = set()

    @cached_property
    def model(self) -> str | None:
        """None if none was named and the server lists none."""
        if self._named_model:
            return self._named_model
        try:
            listed = dig(finish(self.client.request(path=f"{self._root}/models")), "data")
        except Unavailable as error:
            if error.status not in (404, 405, 501):
                raise
            return None
        names = [str(dig(entry, "id")) for entry in listed] if isinstance(listed, list) else []
        if len(names) > 1:
            raise Unavailable(f"{self.client.name} has {len(names)} models, so name one: {', '.join(names[:8])}.")
        return next(iter(names), None)

    def complete(
        self, prompts: Sequence[str], *, max_tokens: int, json_schema: dict[str, Any] | None = None
    ) -> list[str]:
        """The reply to each prompt; "" if it is malformed or refused. Not all servers keep to a schema."""
        form = {"type": "json_schema", "json_schema": {"name": "answer", "schema": json_schema}}
        extras = {} if json_schema is None else {"response_format": form}
        return [text_of(choice) for choice in self.choices(prompts, max_tokens=max_tokens, extras=extras)]

    def choices(self, prompts: Sequence[str], *, max_tokens: int, extras: Mapping[str, Any]) -> list[Any]:
        """Each reply's first choice, or its refusal. A server that refuses `extras` is asked without them."""
        if not prompts:
            return []
        common = {"temperature": 0} | ({"model": self.model} if self.model else {})
        return self.client.map(lambda prompt: self._choice(common, prompt, max_tokens, extras), prompts)

    async def _choice(self, common: dict[str, Any], prompt: str, max_tokens: int, extras: Mapping[str, Any]) -> Any:
        def body(content: str) -> dict[str, Any]:
            return common | {"messages": [{"role": "user", "content": content}], self._limit_key: max_tokens}

        wanted = {key: value for key, value in extras.items() if key not in self._refused_extras}
        while True:
            sent, control = body(prompt) | wanted, body("Say OK.")
            try:
                reply = await self.client.request(sent, control=control)
            except Refused as refusal:
                if "max_tokens" in sent and re.search(r"(?i)use\W+max_completion_tokens", str(refusal)):
                    self._limit_key = "max_completion_tokens"
                elif wanted:
                    wanted = {}
                else:
                    await self.client.require_any_answer(control, "Check the URL and the model's name.")
                    return refusal
            else:
                self._refused_extras |= extras.keys() - wanted.keys()
                return dig(reply, "choices", 0)
