"""Asking a classification server, in batches as large as it takes."""

from collections.abc import Iterator, Sequence
from typing import Any

from semdom.errors import SemdomError
from semdom.task import Fields
from semdom.victims.http.client import Client, Refused
from semdom.victims.http.loop import finish
from semdom.victims.http.replies import dig
from semdom.victims.http.shapes import SHAPES, Shape, vllm_names
from semdom.victims.names import find_name, output_name

_PLAIN_SENTENCE = "This is a short, plain sentence."
_REMEDY = "Check --http-shape and --http-input-key."
_MOST_CLASSES_TO_NAME = 10


def _is_list_of_scores(answer: Any) -> bool:
    return isinstance(answer, list) and len(answer) > 1 and all(dig(entry, "score") is not None for entry in answer)


class Batches:
    def __init__(self, client: Client, shape: str, input_key: str | None, model: str | None, size: int) -> None:
        self.client, self.shape_name, self.input_key, self.model, self.size = client, shape, input_key, model, size
        if model and not self.shape.takes_model:
            raise SemdomError(f"--http-model does nothing for the shape {shape}, whose URL chooses the model.")
        self._given = (shape, input_key or self.shape.input_key, model)
        self._may_be_tei = self._given[:2] == ("plain", "inputs")

    @property
    def shape(self) -> Shape:
        return SHAPES[self.shape_name]

    def identity(self) -> Any:
        return self._given

    def output_names(self, classes: Sequence[str]) -> list[str] | None:
        """vLLM's outputs, if the classes' own names, asked as texts, draw enough of them out."""
        names = [output_name(name) for name in classes]
        if self.shape_name != "vllm" or not 2 <= len(names) <= _MOST_CLASSES_TO_NAME:
            return None
        try:
            answer = finish(self._post([(name,) for name in names], self.shape))
            width, told = len(self._replies(answer, len(names))[0]), vllm_names(answer)
        except Refused:
            return None
        known = {place: name for place, label in told.items() if (name := find_name(label, names))}
        left = [name for name in names if name not in known.values()]
        is_settled = width == len(names) and len(known) == len(told) and len(left) <= 1
        return [known.get(place) or left[0] for place in range(width)] if is_settled else None

    def replies(self, inputs: Sequence[Fields]) -> list[Any]:
        first = []
        if self._may_be_tei:  # a lone text tells, where two might be taken for a pair without a sign
            first, inputs = finish(self._ask(inputs[:1])), inputs[1:]
        return first + [reply for replies in self.client.map(self._ask, self._split(inputs)) for reply in replies]

    def _split(self, inputs: Sequence[Fields]) -> Iterator[Sequence[Fields]]:
        start = 0
        while batch := inputs[start : start + self.size]:
            start += len(batch)
            yield batch

    def _body(self, inputs: Sequence[Fields], shape: Shape) -> dict[str, Any]:
        model = {"model": self.model} if self.model else {}
        return {self.input_key or shape.input_key: shape.texts(inputs), **(shape.options or {}), **model}

    def _control(self, inputs: Sequence[Fields]) -> dict[str, Any]:
        return self._body([(_PLAIN_SENTENCE,) * len(inputs[0])], self.shape)

    async def _post(self, inputs: Sequence[Fields], shape: Shape) -> Any:
        return await self.client.request(self._body(inputs, shape), control=self._control(inputs))

    async def _ask(self, inputs: Sequence[Fields]) -> list[Any]:
        try:
            answer = await self._post(inputs, self.shape)
        except Refused as refusal:
            if len(inputs) == 1:
                await self.client.require_any_answer(self._control(inputs), _REMEDY)
                raise
            half = (len(inputs) + 1) // 2
            replies = await self._ask(inputs[:half]) + await self._ask(inputs[half:])
            if refusal.is_invalid:  # no text was at fault, so the size was
                self.size = min(self.size, half)
            return replies
        if self._may_be_tei and _is_list_of_scores(answer) and await self._answers_as_tei(inputs):
            self.shape_name = "tei"
        self._may_be_tei = False
        return self._replies(answer, len(inputs))

    async def _answers_as_tei(self, inputs: Sequence[Fields]) -> bool:
        try:
            return _is_list_of_scores(dig(await self._post(inputs, SHAPES["tei"]), 0))
        except Refused:
            return False

    def _replies(self, answer: Any, count: int) -> list[Any]:
        try:
            replies = self.shape.replies(answer)
        except LookupError, TypeError, AttributeError, ValueError:
            replies = None
        if count == 1 and _is_list_of_scores(replies):  # some servers leave out the batch around a lone text
            return [replies]
        if isinstance(replies, list) and len(replies) == count:
            return replies
        got = f"{len(replies)} answers" if isinstance(replies, list) else f"no list of answers, but {str(answer)[:200]}"
        raise SemdomError(f"For {count} texts, {self.client.name} gave {got}. {_REMEDY}")
