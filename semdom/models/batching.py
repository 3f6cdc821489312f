"""Running a model over many texts in batches of like length."""

import inspect
import re
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import torch
import transformers
from torch import Tensor

from semdom.files import content_stamp
from semdom.models.heads import skip_unread_tokens
from semdom.models.kernels import pack_linear_layers
from semdom.models.loading import load_pretrained, max_tokens, revision

Tokens = Mapping[str, Sequence[Sequence[int]]]
Batch = dict[str, Tensor]
_INPUTS = ("input_ids", "token_type_ids")
_CHARACTERS_AT_ONCE = 250_000
_CHARACTERS_A_TOKEN = 8
_NO_MEMORY = re.compile("can't allocate memory|not enough memory|out of memory|bad_alloc", re.IGNORECASE)
_TRIAL_TEXT = "The story is long, but it is a good film."


def default_device() -> torch.device:
    return torch.device("cuda" if torch.cuda.is_available() else "cpu")


def length_batches(lengths: Sequence[int], token_budget: int, slack: float) -> Iterator[list[int]]:
    """Indices in batches, longest first. No row is padded by more than `slack` of its batch's width."""
    batch: list[int] = []
    for index in sorted(range(len(lengths)), key=lambda index: -lengths[index]):
        width = lengths[batch[0]] if batch else 0
        if batch and (lengths[index] < width * (1 - slack) or width * (len(batch) + 1) > token_budget):
            yield batch
            batch = []
        batch.append(index)
    if batch:
        yield batch


def pad(rows: Sequence[Sequence[int]], value: int, width: int = 0) -> Tensor:
    padded = np.full((len(rows), max(width, *map(len, rows))), value, dtype=np.int64)
    for target, row in zip(padded, rows, strict=True):
        target[: len(row)] = row
    return torch.from_numpy(padded)


def collate(tokens: Tokens, rows: Sequence[int], pad_id: int, width: int = 0) -> Batch:
    batch = {
        name: pad([tokens[name][row] for row in rows], pad_id if name == "input_ids" else 0, width)
        for name in _INPUTS
        if name in tokens
    }
    lengths = torch.tensor([len(tokens["input_ids"][row]) for row in rows])
    return batch | {"attention_mask": (torch.arange(batch["input_ids"].shape[1]) < lengths[:, None]).long()}


def _shortened(tokenizer: Any, pair: Sequence[str], limit: int) -> Sequence[str]:
    """A pair without what truncation is sure to cut. The tokenizer would pair every cut part with every other."""
    if len(pair) < 2 or sum(map(len, pair)) <= _CHARACTERS_A_TOKEN * limit or not tokenizer.is_fast:
        return pair
    spans = tokenizer(list(pair), add_special_tokens=False, return_offsets_mapping=True, verbose=False)[
        "offset_mapping"
    ]
    shorter, kept = min(map(len, spans)), []
    for text, offsets in zip(pair, spans, strict=True):
        count = limit * (2 if len(offsets) > shorter else 1)  # which is longer decides who gets an odd token
        if len(offsets) > count:
            text = text[offsets[-count][0] :] if tokenizer.truncation_side == "left" else text[: offsets[count - 1][1]]
        kept.append(text)
    return kept


def tokenize(tokenizer: Any, inputs: Sequence[Sequence[str]], limit: int, **options: Any) -> Any:
    """Tokenise inputs of one text each, or of two."""
    columns = [list(column) for column in zip(*(_shortened(tokenizer, row, limit) for row in inputs), strict=True)]
    return tokenizer(*columns, truncation=True, max_length=limit, return_attention_mask=False, **options)


@dataclass
class Meter:
    forward_seconds: float = 0.0
    tokens: int = 0
    padding: int = 0


def _is_out_of_memory(error: Exception) -> bool:
    """Only CUDA has an exception of its own for it."""
    return isinstance(error, torch.OutOfMemoryError | MemoryError) or bool(_NO_MEMORY.search(str(error)))


class BatchedModel:
    """A model with its tokenizer."""

    def __init__(self, model: Any, tokenizer: Any, source: str | None = None) -> None:
        self.model, self.tokenizer, self.source = model, tokenizer, source
        self.revision = revision(source) if source else None
        self.device = next(model.parameters()).device
        self.max_tokens = (
            max_tokens(model, tokenizer) if hasattr(model, "base_model") else min(tokenizer.model_max_length, 512)
        )
        self.meter = Meter()
        self._parameters = inspect.signature(model.forward).parameters
        on_cpu = self.device.type == "cpu"
        self.token_budget = 1024 if on_cpu else 32_768
        self.pad_id = tokenizer.pad_token_id
        if hasattr(model, "score") and isinstance(getattr(model, "config", None), transformers.PretrainedConfig):
            # A decoder's classifier reads the last token that is not its config's padding, whatever the mask says.
            self.pad_id = getattr(model.config.get_text_config(), "pad_token_id", None)
            if self.pad_id is None:
                self.token_budget = 0  # it refuses batches
        self.can_pad = self.pad_id is not None and self.pad_id >= 0 and "attention_mask" in self._parameters
        # A CPU is as fast on small batches, and without padding a text's result is the same in any batch.
        self.slack = 0.0 if on_cpu else 0.25
        # A search that asks one text at a time leaves too few of each length, so it rounds widths up.
        self.width_step = 1

    @classmethod
    def load(cls, source: str, kind: Any, device: torch.device | None, *, exact: bool) -> BatchedModel:
        """With semdom's shortcuts if they leave this model's outputs as they are, and else as it comes."""
        device = device or default_device()
        model, tokenizer = load_pretrained(source, kind)
        runner = cls(model.requires_grad_(False).to(device), tokenizer, source)
        if not runner._take_shortcuts(kind is transformers.AutoModelForSequenceClassification, exact):
            runner.model = load_pretrained(source, kind)[0].requires_grad_(False).to(device)
        return runner

    def _take_shortcuts(self, is_classifier: bool, exact: bool) -> bool:
        """They use private parts of torch and transformers, so each model is held against its stock self."""
        batch = collate(self.tokenize([(_TRIAL_TEXT,)]), [0], 0)
        batch = {name: value.to(self.device) for name, value in batch.items()}
        try:
            with torch.no_grad():
                stock = self.forward(batch)[0]
                if is_classifier:
                    skip_unread_tokens(self.model)
                pack_linear_layers(self.model, exact=exact)
                error = (self.forward(batch)[0] - stock).norm() / stock.norm().clamp(min=1.0)
        except Exception:
            return False
        return bool(error < (1e-4 if exact else 0.1))

    @property
    def content(self) -> str | None:
        """What tells the model that was loaded from another of its name."""
        return self.revision or (content_stamp(Path(self.source).expanduser()) if self.source else None)

    def forward(self, batch: Batch) -> Any:
        """Call the model with the inputs that it takes; a user's own module may want only the token ids."""
        parameters = self._parameters
        if any(parameter.kind is parameter.VAR_KEYWORD for parameter in parameters.values()):
            return self.model(**batch)
        extras = {name: value for name, value in batch.items() if name in parameters and name != "input_ids"}
        return self.model(batch["input_ids"], **extras)

    def tokenize(self, inputs: Sequence[Sequence[str]], **options: Any) -> Any:
        if len(inputs) < 2 or sum(len(field) for fields in inputs for field in fields) <= _CHARACTERS_AT_ONCE:
            return tokenize(self.tokenizer, inputs, self.max_tokens, **options)
        # A tokenizer's result holds on to all that it cut off, so only the lists of each part are kept.
        half = len(inputs) // 2
        first, second = (dict(self.tokenize(part, **options)) for part in (inputs[:half], inputs[half:]))
        return {name: first[name] + second[name] for name in first}

    def _width(self, length: int) -> int:
        """It depends on the text alone, so that its neighbours in a batch cannot change its result."""
        rounded = length + -length % self.width_step
        return rounded if self.can_pad and rounded <= self.max_tokens else length

    def run(self, tokens: Tokens, forward: Callable[[Batch, list[int]], Any]) -> list[Any]:
        """Call `forward(batch, rows)`, which gives one answer a row; return the answers in input order."""
        lengths = [self._width(len(ids)) for ids in tokens["input_ids"]]
        answers: list[Any] = [None] * len(lengths)
        for rows in length_batches(lengths, self.token_budget, self.slack if self.can_pad else 0.0):
            for row, answer in zip(rows, self._run_batch(tokens, rows, forward), strict=True):
                answers[row] = answer
        return answers

    def run_together(self, tokens: Tokens, forward: Callable[[Batch, list[int]], Any]) -> list[Any]:
        """As `run`, in one batch that is padded to its longest row. It is a trial, so it is not metered."""
        meter, self.meter = self.meter, Meter()
        try:
            return self._run_batch(tokens, list(range(len(tokens["input_ids"]))), forward)
        finally:
            self.meter = meter

    @torch.inference_mode()
    def _run_batch(self, tokens: Tokens, rows: list[int], forward: Callable[[Batch, list[int]], Any]) -> list[Any]:
        width = self._width(len(tokens["input_ids"][rows[0]]))
        batch = collate(tokens, rows, self.pad_id or 0, width)
        mask, started = batch["attention_mask"], time.perf_counter()
        try:
            answers = list(forward({name: value.to(self.device) for name, value in batch.items()}, rows))
        except (RuntimeError, MemoryError) as error:
            if len(rows) == 1 or not _is_out_of_memory(error):
                raise
        else:
            self.meter.forward_seconds += time.perf_counter() - started
            self.meter.tokens += mask.numel()
            self.meter.padding += mask.numel() - int(mask.sum())
            return answers
        # Outside the handler, whose traceback would keep the failed batch in memory.
        self.token_budget, half = min(self.token_budget, mask.numel() // 2), len(rows) // 2
        return self._run_batch(tokens, rows[:half], forward) + self._run_batch(tokens, rows[half:], forward)
