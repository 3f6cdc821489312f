"""Contrastive triples and in-domain MLM batches from one corpus."""

import random
from collections.abc import Sequence
from typing import Any

import numpy as np
from pytorch_lightning.utilities import rank_zero_info

from semdom.data.columns import NO_COLUMN
from semdom.data.examples import fingerprint, load_examples
from semdom.datamodules.base import PlannedData
from semdom.datamodules.masking import IGNORED, mask_tokens
from semdom.datamodules.plan import plan_cycles
from semdom.datamodules.settings import ProposerDataSettings
from semdom.datamodules.triples import Triple, cached_triples
from semdom.errors import SemdomError
from semdom.files import ASSETS
from semdom.models.batching import collate, pad, tokenize
from semdom.text.words import split_sentences

SAMPLE_CORPUS = ASSETS / "sample_corpus.txt"
_MIN_WORDS = 3


class ProposerData(PlannedData):
    """The proposer's training data."""

    settings_class = ProposerDataSettings

    def load(self, world_size: int) -> None:
        settings = self.settings
        if settings.corpus is None:
            rank_zero_info("No --data.corpus given: training on the bundled, model-written sample.")
        pool = self._sentences()
        held = min(settings.held_out, len(pool) // 10)
        self.held_sentences, self.sentences = pool[:held], pool[held:][: settings.max_sentences]
        self.held_triples = cached_triples(self.held_sentences, settings.replace_share, settings.seed)
        triples = cached_triples(self.sentences, settings.replace_share, settings.seed)
        self.triples = triples[: settings.max_triples]
        self.fingerprint = fingerprint(self.sentences)
        needed = settings.cycles * max(2, world_size)
        if len(self.sentences) < needed or (settings.schedule != "mlm" and len(self.triples) < needed):
            raise SemdomError(
                f"The corpus is too small for {settings.cycles} cycles: it gives {len(self.sentences)} sentences "
                f"and {len(self.triples)} triples, and {needed} of each are needed. Lower --data.cycles."
            )
        lengths = [len(triple.original) for triple in self.triples], [len(text) for text in self.sentences]
        self.steps = plan_cycles(*lengths, settings.cycles, settings.batch_size, settings.schedule, settings.seed)
        self.require_shareable((ids for step in self.steps for ids in (step.triples, step.sentences)), world_size)
        rank_zero_info(
            f"{len(triples):,} of {len(self.sentences):,} sentences gave a triple; using {len(self.triples):,}. "
            f"{len(self.steps):,} steps in {settings.cycles} cycles."
        )

    def _sentences(self) -> list[str]:
        settings = self.settings
        rows = load_examples(
            settings.corpus or SAMPLE_CORPUS,
            text_columns=settings.text_columns or (),
            label_column=NO_COLUMN,
            split=settings.split,
            data_dir=settings.data_dir,
        ).rows
        found = (sentence for row in rows for field in row.fields for sentence in split_sentences(field))
        pool = [sentence for sentence in dict.fromkeys(found) if len(sentence.split()) >= _MIN_WORDS]
        random.Random(settings.seed).shuffle(pool)
        return pool

    def _tokenize(self, texts: Sequence[str]) -> list[list[int]]:
        inputs = [(text,) for text in texts]
        return tokenize(self.tokenizer, inputs, self.settings.max_length, split_special_tokens=True)["input_ids"]

    def _collate(self, ids: Sequence[Sequence[int]]) -> dict[str, Any]:
        return collate({"input_ids": ids}, range(len(ids)), self.tokenizer.pad_token_id)

    def triple_batch(self, triples: Sequence[Triple], mine: slice = slice(None)) -> dict[str, Any]:
        """This device's part of a batch of triples, with its place in the whole."""
        inputs = self._collate(self._tokenize([text for triple in triples[mine] for text in triple]))
        return {"inputs": inputs, "rows": list(range(len(triples)))[mine], "total": len(triples)}

    def masked_batch(self, sentences: Sequence[str], step: int, mine: slice = slice(None)) -> dict[str, Any]:
        """This device's part of an MLM batch. Each device masks all of it, so their number changes nothing."""
        rng = np.random.default_rng([self.settings.seed, step])
        mask_id, size = self.tokenizer.mask_token_id, len(self.tokenizer)
        rows = [mask_tokens(ids, self.settings.mask_share, mask_id, size, rng) for ids in self._tokenize(sentences)]
        inputs, labels = zip(*rows[mine], strict=True)
        total = sum(label != IGNORED for _, row_labels in rows for label in row_labels)
        return {"inputs": self._collate(inputs), "labels": pad(labels, IGNORED), "total": total}

    def batch(self, number: int, mine: slice) -> dict[str, Any]:
        step = self.steps[number]
        batch = {}
        if step.triples:
            batch["sem"] = self.triple_batch([self.triples[index] for index in step.triples], mine)
        if step.sentences:
            batch["mlm"] = self.masked_batch([self.sentences[index] for index in step.sentences], number, mine)
        return batch

    def stage_of(self, number: int) -> str:
        return f"cycle {self.steps[number].cycle + 1}/{self.settings.cycles} {self.steps[number].phase}"
