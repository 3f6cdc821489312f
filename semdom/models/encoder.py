"""Sentence encoders: a PyTorch one by default, or the Universal Sentence Encoder."""

import os
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Protocol

import numpy as np
import torch
import transformers

from semdom.errors import SemdomError, first_line
from semdom.files import cache_folder
from semdom.models.batching import Batch, BatchedModel
from semdom.models.heads import mean_pool

USE_URL = "https://tfhub.dev/google/universal-sentence-encoder/4"
_USE_BATCH = 256


class Encoder(Protocol):
    def embed(self, texts: Sequence[str]) -> Sequence[np.ndarray]:
        """A unit vector for each text."""

    def piece_spans(self, text: str) -> list[tuple[int, int]]:
        """Where the text's word pieces lie."""


class TransformerEncoder:
    def __init__(self, source: str, device: torch.device | None = None) -> None:
        self.runner = BatchedModel.load(source, transformers.AutoModel, device, exact=False)

    def embed(self, texts: Sequence[str]) -> Sequence[np.ndarray]:
        def forward(batch: Batch, rows: list[int]) -> Any:
            pooled = mean_pool(self.runner.model(**batch).last_hidden_state, batch["attention_mask"])
            return torch.nn.functional.normalize(pooled, dim=-1).cpu().numpy()

        return self.runner.run(self.runner.tokenize([(text,) for text in texts]), forward)

    def piece_spans(self, text: str) -> list[tuple[int, int]]:
        tokens = self.runner.tokenizer(text, add_special_tokens=False, return_offsets_mapping=True, verbose=False)
        return list(tokens["offset_mapping"])


class UniversalSentenceEncoder:
    def __init__(self, handle: str) -> None:
        os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "2")
        # Its default is the temporary folder, which a compute node does not share.
        os.environ.setdefault("TFHUB_CACHE_DIR", str(cache_folder() / "tfhub"))
        try:
            import tensorflow
            import tensorflow_hub
        except ImportError as error:
            raise SemdomError("The Universal Sentence Encoder needs an extra: pip install '.[use]'") from error
        tensorflow.config.set_visible_devices([], "GPU")  # or it takes all of the card's memory
        try:
            self.model = tensorflow_hub.load(handle)
        except Exception as error:
            raise SemdomError(
                f"Cannot load {handle}. Pass a downloaded copy's folder. ({first_line(error)})"
            ) from error

    def embed(self, texts: Sequence[str]) -> Sequence[np.ndarray]:
        vectors: list[np.ndarray] = []
        for start in range(0, len(texts), _USE_BATCH):
            output = self.model(list(texts[start : start + _USE_BATCH]))
            batch = (output["outputs"] if isinstance(output, dict) else output).numpy()  # version 3 gives a dict
            vectors.extend(batch / np.linalg.norm(batch, axis=1, keepdims=True).clip(min=1e-12))
        return vectors

    def piece_spans(self, text: str) -> list[tuple[int, int]]:
        return [match.span() for match in re.finditer(r"\w+|[^\w\s]", text)]


def load_encoder(source: str, device: torch.device | None = None) -> Encoder:
    if source == "use" or source.startswith("https://") or (Path(source) / "saved_model.pb").exists():
        return UniversalSentenceEncoder(USE_URL if source == "use" else source)
    return TransformerEncoder(source, device)
