"""Sharing an attack's rows among processes."""

from typing import Any

import torch

from semdom.attacks.runner import Shard
from semdom.errors import SemdomError, first_line


def _work(rank: int, job: Any, count: int, threads: int, errors: Any) -> None:
    torch.set_num_threads(threads)
    try:
        job(Shard(rank, count, rank))
    except (SemdomError, OSError) as error:
        errors.put(str(error))
        raise


def spawn(job: Any, count: int) -> None:
    if torch.cuda.is_available() and count > torch.cuda.device_count():
        raise SemdomError(f"--devices {count} is not possible here.")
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
