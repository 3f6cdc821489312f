"""A chat model that a prompt makes a classifier."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from semdom.errors import SemdomError, first_line
from semdom.task import Answer, Fields
from semdom.victims.http.chat import Chat, text_of
from semdom.victims.http.client import Refused
from semdom.victims.http.logprobs import class_scores
from semdom.victims.http.replies import dig
from semdom.victims.names import find_name, output_name

_PLACES = ("text", "text_pair")
_PLACE = re.compile(r"\{(text|text_pair|labels)\}")
# Twenty is the most that OpenAI gives.
_LOGPROBS = {"logprobs": True, "top_logprobs": 20}
_SPARE_TOKENS = 8
_KEPT_LETTERS = 80


def read_prompt(prompt: str | Path) -> str:
    """A string that holds {text} is the prompt itself. Anything else names its file."""
    if isinstance(prompt, str) and "{text}" in prompt:
        return prompt
    try:
        text = Path(prompt).expanduser().read_text(encoding="utf-8-sig").strip()
    except (OSError, ValueError) as error:
        raise SemdomError(f"The prompt must be a UTF-8 file, or a text with {{text}}. ({first_line(error)})") from error
    if not text:
        raise SemdomError(f"The prompt {prompt} is empty.")
    if "{text}" not in text and (stray := re.search(r"\{(?!labels\})\w+\}", text)):
        raise SemdomError(f"The prompt has {stray[0]} but no {{text}}, which is where each text goes.")
    return text


class Prompted:
    # Texts in one request.
    size = 1

    def __init__(self, chat: Chat, prompt: str | Path, max_tokens: int | None) -> None:
        self.chat, self.client, self.prompt, self.max_tokens = chat, chat.client, read_prompt(prompt), max_tokens
        self._classes: list[str] = []
        # A call with a refused text fails, and its halves are asked again. Its answers are not paid for twice.
        self._undelivered: dict[Fields, Answer] = {}

    def identity(self) -> Any:
        return self.chat.model, self.prompt, self.max_tokens

    def expect(self, classes: Sequence[str]) -> None:
        if len(classes) < 2:
            raise SemdomError("A prompted model's answers are held against a list of classes. List them with --labels.")
        self._classes, self._undelivered = list(classes), {}

    def replies(self, inputs: Sequence[Fields]) -> list[Answer]:
        # No name has more tokens than bytes.
        room = self.max_tokens or _SPARE_TOKENS + max((len(name.encode()) for name in self._classes), default=0)
        new = [fields for fields in dict.fromkeys(inputs) if fields not in self._undelivered]
        choices = self.chat.choices([self._fill(fields) for fields in new], max_tokens=room, extras=_LOGPROBS)
        for fields, choice in zip(new, choices, strict=True):
            if not isinstance(choice, Refused):
                self._undelivered[fields] = self._read(choice)
        if refusal := next((choice for choice in choices if isinstance(choice, Refused)), None):
            raise refusal
        answers = {fields: self._undelivered.pop(fields) for fields in dict.fromkeys(inputs)}
        return [answers[fields] for fields in inputs]

    def _fill(self, fields: Fields) -> str:
        """In one pass, so that braces in a text, and others in the prompt, stay as they are."""
        prompt = self.prompt
        if "{text}" not in prompt:
            prompt += "".join(f"\n\n{{{place}}}" for place in _PLACES[: len(fields)])
        if len(fields) != 1 + ("{text_pair}" in prompt):
            raise SemdomError("The prompt must hold {text_pair} if the rows have two texts, and only then.")
        values = dict(zip(_PLACES, fields, strict=False), labels=", ".join(self._classes))
        return _PLACE.sub(lambda place: values[place[1]], prompt)

    def _read(self, choice: Any) -> Answer:
        names = [output_name(name) for name in self._classes]
        said = output_name(text_of(choice).strip().partition("\n")[0])
        name = find_name(said, names)
        if name is None:
            return Answer({}, (said[:_KEPT_LETTERS],))
        return Answer(class_scores(dig(choice, "logprobs", "content"), names), (name,))
