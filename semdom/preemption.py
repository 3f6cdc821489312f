"""SLURM's warning signal: stop where nothing is lost, and put the job back in the queue."""

import os
import signal
import subprocess
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import NoReturn

WARNING = getattr(signal, "SIGUSR1", None)  # Windows has none


class Preempted(BaseException):
    """Like KeyboardInterrupt, it must pass the handlers that catch a victim's errors."""


def stop_now() -> NoReturn:
    raise Preempted


@contextmanager
def on_warning(react: Callable[[], None]) -> Iterator[None]:
    if WARNING is None:
        yield
        return
    before = signal.signal(WARNING, lambda number, frame: react())
    try:
        yield
    finally:
        signal.signal(WARNING, before)


def run_child(command: list[str]) -> int:
    """Run a command that is given the warning too, and time to save. Returns its exit code."""
    with subprocess.Popen(command) as child:
        try:
            return child.wait()
        except Preempted:
            child.send_signal(signal.SIGUSR1)
            raise


def requeue() -> bool:
    """Whether this is a SLURM job that is now back in the queue."""
    job = os.environ.get("SLURM_JOB_ID")
    if "SLURM_ARRAY_JOB_ID" in os.environ:
        job = f"{os.environ['SLURM_ARRAY_JOB_ID']}_{os.environ['SLURM_ARRAY_TASK_ID']}"
    try:
        return job is not None and subprocess.run(["scontrol", "requeue", job], check=False).returncode == 0
    except FileNotFoundError:  # as in a container
        return False
