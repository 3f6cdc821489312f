"""A scheduler's signals: stop where nothing is lost and, after its warning, put the job back in the queue."""

import os
import signal
import subprocess
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import NoReturn

WARNING = getattr(signal, "SIGUSR1", None)  # Windows has none
# SLURM warns before the time limit, and sends SIGTERM when it preempts or cancels.
_STOPS = [signal.SIGTERM, *filter(None, [WARNING])]


class Preempted(BaseException):
    """Like KeyboardInterrupt, it must pass the handlers that catch a victim's errors."""

    def __init__(self, number: int = signal.SIGTERM) -> None:
        super().__init__(number)
        self.signal = number


def stop_now(number: int) -> NoReturn:
    raise Preempted(number)


@contextmanager
def on_warning(react: Callable[[int], None]) -> Iterator[None]:
    """Call `react` with the number of a signal to stop. Only the main thread can take signals."""
    numbers = _STOPS if threading.current_thread() is threading.main_thread() else []
    before = {number: signal.signal(number, lambda number, frame: react(number)) for number in numbers}
    try:
        yield
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)


def run_child(command: list[str]) -> int:
    """Run a command that is given the signal too, and time to save. Returns its exit code."""
    with subprocess.Popen(command) as child:
        try:
            return child.wait()
        except Preempted as stop:
            child.send_signal(stop.signal)
            raise


def requeue(stop: Preempted) -> bool:
    """Whether this is a SLURM job that is now back in the queue. After SIGTERM it may have been cancelled."""
    job = os.environ.get("SLURM_JOB_ID")
    if "SLURM_ARRAY_JOB_ID" in os.environ:
        job = f"{os.environ['SLURM_ARRAY_JOB_ID']}_{os.environ['SLURM_ARRAY_TASK_ID']}"
    if job is None or stop.signal != WARNING:
        return False
    try:
        return subprocess.run(["scontrol", "requeue", job], check=False).returncode == 0
    except FileNotFoundError:  # as in a container
        return False
