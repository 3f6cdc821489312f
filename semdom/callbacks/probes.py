"""Training losses and held-out measurements, logged after each cycle or epoch."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

import pytorch_lightning as pl
import torch
from torch.nn.functional import cosine_similarity

_PROBE_BATCH = 32


def _chunks(items: Sequence[Any]) -> Iterator[Sequence[Any]]:
    ordered = sorted(items, key=lambda item: len(str(item)))
    return (ordered[start : start + _PROBE_BATCH] for start in range(0, len(ordered), _PROBE_BATCH))


class Probe(pl.Callback):
    """Logs each period's mean training losses with `measure`, and `measure` alone before the first step."""

    period_name: str

    def __init__(self) -> None:
        self.losses: dict[str, list[torch.Tensor]] = defaultdict(list)

    def period_of(self, data: Any, step: int) -> int:
        raise NotImplementedError

    def measure(self, module: Any, data: Any) -> dict[str, float]:
        raise NotImplementedError

    def on_train_start(self, trainer: pl.Trainer, module: Any) -> None:
        if trainer.global_step == 0:
            self._log(trainer, module, 0)

    def on_train_batch_end(self, trainer: pl.Trainer, module: Any, outputs: Any, batch: Any, batch_idx: int) -> None:
        for name, loss in outputs["parts"].items():
            self.losses[name].append(loss)
        done, data = trainer.global_step, module.data
        period = self.period_of(data, done - 1)
        if done == len(data.steps) or self.period_of(data, done) != period:
            self._log(trainer, module, period + 1)

    def _log(self, trainer: pl.Trainer, module: Any, period: int) -> None:
        values = {
            name: float(trainer.strategy.reduce(torch.stack(losses).mean()))
            for name, losses in sorted(self.losses.items())
        }
        self.losses.clear()
        if not trainer.is_global_zero:
            return
        module.eval()
        with torch.no_grad(), trainer.precision_plugin.forward_context():
            values |= self.measure(module, module.data)
        module.train()
        for logger in trainer.loggers:
            logger.log_metrics({self.period_name: period, **values}, step=trainer.global_step)
            logger.save()
        module.print(f"{self.period_name} {period}:", *(f"{name} {value:.3f} " for name, value in values.items()))


class CycleProbe(Probe):
    period_name = "cycle"

    def period_of(self, data: Any, step: int) -> int:
        return int(data.steps[step].cycle)

    def measure(self, module: Any, data: Any) -> dict[str, float]:
        right, loss, predicted = 0, 0.0, 0
        for triples in _chunks(data.held_triples):
            batch = module.transfer_batch_to_device(data.triple_batch(triples), module.device, 0)
            original, similar, opposite = module.embed_triples(batch).unbind(dim=1)
            right += int((cosine_similarity(original, similar) > cosine_similarity(original, opposite)).sum())
        for number, sentences in enumerate(_chunks(data.held_sentences)):
            batch = module.transfer_batch_to_device(data.masked_batch(sentences, number), module.device, 0)
            loss += float(module.mlm_loss_sum(batch))
            predicted += batch["total"]
        values = {"held_out_triple_accuracy": right / len(data.held_triples)} if data.held_triples else {}
        return values | ({"held_out_mlm_loss": loss / predicted} if predicted else {})


class EpochProbe(Probe):
    period_name = "epoch"

    def period_of(self, data: Any, step: int) -> int:
        return int(step // data.epoch_steps)

    def measure(self, module: Any, data: Any) -> dict[str, float]:
        right = 0
        for rows in _chunks(data.held_rows):
            batch = module.transfer_batch_to_device(data.labelled_batch(rows), module.device, 0)
            right += int(module.is_right(module.logits(batch["inputs"]), batch["labels"]).sum())
        return {"held_out_accuracy": right / len(data.held_rows)} if data.held_rows else {}
