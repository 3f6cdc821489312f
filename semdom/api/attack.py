"""semdom.attack"""

import tempfile
from functools import partial
from pathlib import Path
from typing import Any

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
    **settings: Any,
) -> Run:
    """Attack `victim` on `data`, or resume the run in `out`. `settings` are attack.py's flags, with underscores."""
    out = out or tempfile.mkdtemp(prefix="semdom-")
    victim = str(victim) if isinstance(victim, Path) else victim
    job = partial(attack_shard, victim, data, out, AttackSettings(**settings), logger=logger, progress=progress)
    if devices < 1:
        raise SemdomError("--devices must be at least 1.")
    if devices == 1:
        job(Shard())
    else:
        from semdom.api.ranks import spawn

        spawn(job, devices)
    return Run(out)


def attack_shard(
    victim: Any,
    data: Any,
    out: str | Path,
    settings: AttackSettings,
    shard: Shard,
    *,
    logger: Any = None,
    progress: bool,
) -> None:
    watch = show_progress if progress and shard.rank == 0 else lambda rows, total, done: rows
    Runner(victim, data, out, settings, shard).run(watch, partial(publish, logger=logger))
