"""semdom.harden"""

import os
import socket
from dataclasses import dataclass, fields
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from semdom.api.attack import attack
from semdom.api.cluster import launched_layout
from semdom.api.compare import compare
from semdom.api.editing import chosen_settings, editor_for
from semdom.api.ranks import spawn
from semdom.api.training import Training
from semdom.attacks.runner import Shard
from semdom.attacks.settings import AttackSettings
from semdom.callbacks.probes import EpochProbe
from semdom.data.examples import load_examples
from semdom.data.writing import require_writable, write_examples
from semdom.datamodules.hardening import HardeningData
from semdom.datamodules.settings import EDITING, REPORTING, HardeningOptions
from semdom.errors import SemdomError
from semdom.lightning_modules.hardening import HardeningModule
from semdom.ownership import require_replaceable
from semdom.preemption import Preempted
from semdom.report.comparison import Comparison
from semdom.report.page import COMPARISON
from semdom.runs.folder import RunFolder
from semdom.urls import is_url
from semdom.user_code import is_reference

_HELD_OUT = "the rows of a hardening's report"
# What decides the edits, and so must be the same in a rerun.
_EDITS = ("edits", "language", "edit_columns", "protect", "protect_pattern")


class Hardened(NamedTuple):
    victim: Path
    report: Path
    # The hardened model against the victim as it was.
    comparison: Comparison


@dataclass
class Hardening:
    victim: str
    data: Any
    test: Any
    out: Path
    options: HardeningOptions
    settings: AttackSettings
    progress: bool

    def new_data(self) -> HardeningData:
        settings, options = self.settings, self.options
        reading: dict[str, Any] = {
            name: getattr(settings, name) for name in ("text_columns", "label_column", "data_dir")
        }
        return HardeningData(
            partial(editor_for, settings),
            None if self.test is None else load_examples(self.test, **reading),
            train=self.data,
            split=settings.split,
            seed=settings.seed,
            **reading,
            **{name: getattr(options, name) for name in ("epochs", "batch_size", "max_length", "max_rows", "held_out")},
        )

    def training(self, data: HardeningData, devices: int, nodes: int = 1) -> Training:
        module = HardeningModule(
            self.victim, self.options.learning_rate, self.settings.labels, self.options.typo_tokens
        )
        options = {"default_root_dir": self.out, "devices": devices, "num_nodes": nodes}
        record = {"task": "harden"} | {name: self.settings.public()[name] for name in _EDITS}
        return Training(module, data, EpochProbe(), options | {"enable_progress_bar": self.progress}, record)

    def train_rank(self, port: int, shard: Shard) -> None:
        os.environ |= {"LOCAL_RANK": str(shard.rank), "MASTER_ADDR": "127.0.0.1", "MASTER_PORT": str(port)}
        try:
            self.training(self.new_data(), shard.ranks).run()
        except Preempted as stop:
            raise SystemExit(128 + stop.signal) from None  # the parent process says what happened

    def report(self, data: HardeningData) -> Hardened:
        rows, examples = self.out / "held_out.jsonl", data.test or data.examples
        write_examples(rows, data.held_rows, data.examples.text_columns, "label", examples.spellings, purpose=_HELD_OUT)
        settings = {name: getattr(self.settings, name) for name in (*_EDITS, *REPORTING, "seed")}
        settings |= {"rule_queries": 0, "progress": self.progress}
        before = attack(self.victim, rows, self.out / "before", **settings)
        after = attack(self.out / "victim", rows, self.out / "after", **settings)
        (comparison,) = compare(before, after, out=self.out / "report.html")
        return Hardened(self.out / "victim", self.out / "report.html", comparison)


def harden(
    victim: str | Path, data: Any, out: str | Path, *, test: Any = None, progress: bool = True, **settings: Any
) -> Hardened | None:
    """Fine-tune `victim` on edited rows of `data` into `out`/victim, or resume that, and attack it before and after.

    `settings` are the command's flags, with underscores. Under srun or torchrun, all ranks but the first return None.
    """
    if not isinstance(victim, str | Path) or is_url(victim) or is_reference(str(victim)):
        raise SemdomError(
            "Hardening trains a Hugging Face or semdom classifier: give its folder, checkpoint or Hub id. "
            "For any other model, `semdom augment` writes a file to train on."
        )
    options = HardeningOptions(
        **{each.name: settings.pop(each.name) for each in fields(HardeningOptions) if each.name in settings}
    )
    out = Path(out).expanduser()
    job = Hardening(str(victim), data, test, out, options, chosen_settings(settings, [*EDITING, *REPORTING]), progress)
    require_writable(out / "held_out.jsonl", _HELD_OUT)
    require_replaceable(out / "report.html", COMPARISON)
    for name in ("before", "after"):
        RunFolder(out / name).saved_facts()  # which refuses a folder of other files
    planned, (per_node, nodes) = job.new_data(), launched_layout()
    if options.devices > 1 and per_node * nodes == 1:
        planned.load(options.devices)
        with socket.create_server(("127.0.0.1", 0)) as free:
            port = free.getsockname()[1]
        spawn(partial(job.train_rank, port), options.devices)
        return job.report(planned)
    training = job.training(planned, per_node if per_node > 1 else options.devices, nodes)
    training.run()
    return job.report(planned) if training.trainer.is_global_zero else None
