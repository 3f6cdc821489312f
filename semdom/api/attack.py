"""semdom.attack"""

import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from semdom.api.gate import Gate
from semdom.api.run import Run
from semdom.attacks.runner import Runner, Shard
from semdom.attacks.settings import AttackSettings
from semdom.errors import SemdomError
from semdom.report.publish import publish
from semdom.report.terminal import show_progress


def attack(
    victim: Any,
    data: Any,
    out: str | Path | None = None,
    *,
    devices: int = 1,
    logger: Any = None,
    progress: bool = True,
    fail_above: float | str | None = None,
    baseline: Run | str | Path | None = None,
    junit: str | Path | None = None,
    marks: str | Path | None = None,
    **settings: Any,
) -> Run:
    """Attack `victim` on `data`, or resume the run in `out`. `settings` are attack.py's flags, with underscores.

    With `fail_above` or `baseline`, a model that does not pass raises GateFailure, which is an AssertionError.
    """
    gate = Gate(fail_above, baseline, junit, marks)
    out = out or tempfile.mkdtemp(prefix="semdom-")
    victim = str(victim) if isinstance(victim, Path) else victim
    checked = AttackSettings(**settings)
    on_devices(partial(attack_shard, victim, data, out, checked, logger=logger, progress=progress, gate=gate), devices)
    run = Run(out)
    gate.judge(run).enforce(run)
    return run


def on_devices(job: Callable[[Shard], None], devices: int) -> None:
    if devices < 1:
        raise SemdomError("--devices must be at least 1.")
    if devices == 1:
        job(Shard())
    else:
        from semdom.api.ranks import spawn

        spawn(job, devices)


def attack_shard(
    victim: Any,
    data: Any,
    out: str | Path,
    settings: AttackSettings,
    shard: Shard,
    *,
    logger: Any = None,
    progress: bool,
    gate: Gate,
) -> None:
    watch = show_progress if progress and shard.rank == 0 else lambda rows, total, done: rows
    runner = Runner(victim, data, out, settings, shard)
    gate.require_comparable(runner.folder, runner.record, runner.rows)
    runner.run(watch, partial(publish, logger=logger))
