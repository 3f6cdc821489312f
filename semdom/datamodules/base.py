"""Serving a planned list of steps to any number of devices."""

from collections.abc import Iterable, Iterator, Sized
from functools import partial
from typing import Any, ClassVar

import pytorch_lightning as pl
from torch.utils.data import DataLoader, Sampler

from semdom.errors import SemdomError


class RemainingSteps(Sampler[int]):
    """Starts at the trainer's step but reports the full length: a shorter one ends a resumed run early."""

    def __init__(self, total: int, trainer: Any) -> None:
        self.total, self.trainer = total, trainer

    def __len__(self) -> int:
        return self.total

    def __iter__(self) -> Iterator[int]:
        return iter(range(self.trainer.global_step, self.total))


class PlannedData(pl.LightningDataModule):
    """Every device knows the whole plan and takes its slice of each step, so none can fall out of phase."""

    settings_class: ClassVar[Any]
    # A hash of the training data, once it is loaded.
    fingerprint: str

    def __init__(self, *arguments: Any, **settings: Any) -> None:
        super().__init__()
        self.settings = self.settings_class(*arguments, **settings)
        self.steps: list[Any] = []

    @property
    def module(self) -> Any:
        assert self.trainer
        return self.trainer.lightning_module

    @property
    def tokenizer(self) -> Any:
        return self.module.tokenizer

    def load(self, world_size: int) -> None:
        """Read the data and plan `steps`. It needs no model, so bad data is refused before one loads."""
        raise NotImplementedError

    def batch(self, number: int, mine: slice) -> dict[str, Any]:
        """This device's slice of a step."""
        raise NotImplementedError

    def setup(self, stage: str) -> None:
        assert self.trainer
        if not self.steps:
            self.load(self.trainer.world_size)

    def require_shareable(self, batches: Iterable[Sized], world_size: int) -> None:
        if any(0 < len(batch) < world_size for batch in batches):
            raise SemdomError(f"A batch is too small to share among {world_size} devices. Raise the batch size.")

    def train_dataloader(self) -> DataLoader:
        assert self.trainer
        numbers: Any = range(len(self.steps))
        make_batch: Any = partial(self.batch, mine=slice(self.trainer.global_rank, None, self.trainer.world_size))
        sampler = RemainingSteps(len(numbers), self.trainer)
        return DataLoader(numbers, batch_size=None, sampler=sampler, collate_fn=make_batch)
