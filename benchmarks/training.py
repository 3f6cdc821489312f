"""Masked-language-model training beside the Hugging Face Trainer, and making triples. Run it alone on the machine."""

import os
import tempfile
import time
from argparse import Namespace
from collections.abc import Callable
from functools import partial
from typing import Any

import pytorch_lightning as pl
import torch
import transformers
from common import DISTILBERT, arguments, report

from semdom.callbacks.probes import CycleProbe
from semdom.datamodules.proposer import ProposerData
from semdom.lightning_modules.proposer import ProposerModule
from semdom.models.kernels import cpu_has_bfloat16

SENTENCES = 320


class Stopwatch(pl.Callback):
    def on_train_start(self, trainer: pl.Trainer, module: pl.LightningModule) -> None:
        self.started = time.perf_counter()

    def on_train_end(self, trainer: pl.Trainer, module: pl.LightningModule) -> None:
        self.seconds = time.perf_counter() - self.started


def ours(data: ProposerData, folder: str) -> tuple[ProposerModule, float]:
    module, watch = ProposerModule(DISTILBERT), Stopwatch()
    precision: Any = "bf16-mixed" if cpu_has_bfloat16() else "32-true"
    quiet: dict[str, Any] = {"logger": False, "enable_checkpointing": False, "enable_progress_bar": False}
    trainer = pl.Trainer(max_epochs=1, precision=precision, gradient_clip_val=1.0, callbacks=[watch], **quiet)
    trainer.fit(module, datamodule=data)
    return module, watch.seconds


def stock(data: ProposerData, folder: str, **options: Any) -> tuple[ProposerModule, float]:
    module = ProposerModule(DISTILBERT)
    module.load(data)
    rows = [module.tokenizer(text, truncation=True, max_length=128) for text in data.sentences]
    settings = transformers.TrainingArguments(
        folder, per_device_train_batch_size=32, num_train_epochs=1, save_strategy="no", use_cpu=True, **options
    )
    collator = transformers.DataCollatorForLanguageModeling(module.tokenizer)
    result = transformers.Trainer(module.model, settings, collator, rows).train()
    return module, result.metrics["train_runtime"]


def trainer(args: Namespace) -> None:
    data = ProposerData("imdb", data_dir=args.data_dir, cycles=1, schedule="mlm", max_sentences=SENTENCES, held_out=256)
    data.load(1)
    data.held_triples = []
    runs: dict[str, Callable[[ProposerData, str], tuple[ProposerModule, float]]] = {
        "semdom": ours,
        "Trainer": stock,
        "Trainer, bf16": partial(stock, bf16=True),
    }
    lines, first = [], 0.0
    for name, train in runs.items():
        with tempfile.TemporaryDirectory() as folder:
            module, seconds = train(data, folder)
        tokens = sum(map(len, module.tokenizer(data.sentences, truncation=True, max_length=128)["input_ids"]))
        with torch.no_grad():
            loss = CycleProbe().measure(module.eval(), data)["held_out_mlm_loss"]
        first = first or seconds
        lines.append([name, f"{tokens / seconds:,.0f}", f"{seconds / first:.1f}×", f"{loss:.3f}"])
    report("speed-training", ["Loop", "Real tokens a second", "Time against ours", "Held-out loss"], lines)


def triples(args: Namespace) -> None:
    with tempfile.TemporaryDirectory() as os.environ["SEMDOM_CACHE"]:
        data, lines = ProposerData("imdb", data_dir=args.data_dir), []
        for cache in ("empty", "filled"):
            started = time.perf_counter()
            data.load(1)
            seconds = time.perf_counter() - started
            lines.append([cache, f"{len(data.sentences):,}", f"{len(data.triples):,}", f"{seconds:.0f}"])
    report("speed-triples", ["Cache", "Sentences", "Triples", "Seconds, from reading to the plan"], lines)


if __name__ == "__main__":
    args = arguments(__doc__, "trainer", "triples")
    globals()[args.part](args)
