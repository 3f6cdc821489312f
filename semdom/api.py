"""The Python interface. The commands are thin layers over it."""

import tempfile
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import torch

from semdom.attacks.folder import RunFolder
from semdom.attacks.runner import Runner, Shard
from semdom.attacks.settings import AttackSettings
from semdom.errors import SemdomError, first_line
from semdom.judging.audit import add_audit
from semdom.judging.judges import Judges
from semdom.judging.quality import QualityScorer, add_quality
from semdom.judging.replay import replay_run
from semdom.judging.textattack import import_rows, read_log
from semdom.report.page import notebook_html
from semdom.report.publish import publish
from semdom.report.terminal import show_progress
from semdom.report.text import headline
from semdom.victims.base import output_name
from semdom.victims.loading import load_victim


class Run:
    """A finished run folder."""

    def __init__(self, path: str | Path) -> None:
        self.folder = RunFolder(path)
        self.path = self.folder.path
        self.summary = self.folder.summary()
        self.metrics = self.summary["metrics"]

    def rows(self) -> Iterator[dict[str, Any]]:
        return self.folder.rows()

    def successes(self) -> list[dict[str, Any]]:
        return [row for row in self.rows() if row["status"] == "success"]

    def _repr_html_(self) -> str:
        return notebook_html(self.summary, self.rows())

    def __repr__(self) -> str:
        lines = [f"{name}: {value}" for name, value in headline(self.summary).items()]
        return "\n".join([f"Run({str(self.path)!r})", *lines, *self.summary["notes"]])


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
    if devices < 1 or (torch.cuda.is_available() and devices > torch.cuda.device_count()):
        raise SemdomError(f"--devices {devices} is not possible here.")
    if devices == 1:
        job(Shard())
    else:
        _spawn(job, devices)
    return Run(out)


def _opened(run: Run | str | Path) -> Run:
    return run if isinstance(run, Run) else Run(run)


def audit(
    run: Run | str | Path,
    *,
    labels: Sequence[str] = (),
    label_judge: Any = None,
    meaning_judge: Any = None,
    fluency_judge: Any = None,
) -> Run:
    """Judge each success of a run, or of a TextAttack log, whose run folder is made beside it.

    `labels` names the classes in order, where they are only numbered.
    """
    if not isinstance(run, Run) and Path(run).is_file():
        log, run = Path(run), Path(run).with_name(f"{Path(run).stem}-run")
        import_rows(read_log(log, labels), run, log.name, labels)
    run = _opened(run)
    names = {str(index): output_name(name) for index, name in enumerate(labels)}
    classes = [names.get(name, name) for name in run.summary["classes"]]
    add_audit(run.folder, Judges(classes, label_judge, meaning_judge, fluency_judge), names)
    return Run(run.path)


def quality(run: Run | str | Path, *, encoder: str | None = None, syn_model: str | None = None) -> Run:
    """Add Sem, Syn, sentence similarity, BLEU and chrF to each success of a run and to its summary."""
    run = _opened(run)
    add_quality(run.folder, QualityScorer(encoder, syn_model))
    return Run(run.path)


def replay(run: Run | str | Path, victim: Any, *, labels: Sequence[str] = ()) -> dict[str, Any]:
    """Put a run's successes to another victim. Returns `counts`, `rate`, `interval` and `rows`."""
    folder = _opened(run).folder
    return replay_run(folder, load_victim(str(victim) if isinstance(victim, Path) else victim), labels)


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


def _work(rank: int, job: Any, count: int, threads: int, errors: Any) -> None:
    torch.set_num_threads(threads)
    try:
        job(Shard(rank, count, rank))
    except (SemdomError, OSError) as error:
        errors.put(str(error))
        raise


def _spawn(job: Any, count: int) -> None:
    errors = torch.multiprocessing.get_context("spawn").SimpleQueue()
    threads = max(1, torch.get_num_threads() // count)
    workers = torch.multiprocessing.spawn(_work, (job, count, threads, errors), count, join=False)
    try:
        while not workers.join():
            pass
    except (
        torch.multiprocessing.ProcessExitedException,
        torch.multiprocessing.ProcessRaisedException,
    ) as error:
        if not errors.empty():
            raise SemdomError(errors.get()) from error
        if isinstance(error, torch.multiprocessing.ProcessRaisedException):
            raise
        raise SemdomError(f"A worker died ({first_line(error)}). Run the same command again to resume.") from error
    finally:
        # An interrupt may reach this process alone.
        for process in workers.processes:
            process.terminate()
            process.join()
