"""What every command does around its work."""

import atexit
import gc
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from semdom.errors import SemdomError
from semdom.preemption import Preempted, on_warning, requeue, stop_now

ABOVE_LIMIT = 3
PREEMPTED = 75
INTERRUPTED = 130


@contextmanager
def command() -> Iterator[None]:
    """Quieten libraries, and turn errors that the user can act on into one line."""
    os.environ.setdefault("TRANSFORMERS_VERBOSITY", "error")
    os.environ.setdefault("HF_HUB_VERBOSITY", "error")
    # Walking the libraries' million objects would take a third of the start-up, and again at the exit.
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)
    if not sys.stderr.isatty():
        os.environ.setdefault("HF_HUB_DISABLE_PROGRESS_BARS", "1")
    try:
        with on_warning(stop_now):
            yield
    except (SemdomError, OSError) as error:
        sys.exit(f"error: {error}")
    except Preempted as stop:
        then = "The job is requeued." if requeue(stop) else "The same command carries on from here."
        print(f"Saved and stopped on the warning signal. {then}", file=sys.stderr)
        sys.exit(PREEMPTED)
    except KeyboardInterrupt:
        print("Interrupted. The same command carries on from here.", file=sys.stderr)
        sys.exit(INTERRUPTED)


def exit_if_above(rate: float | None, limit: float | None, inconclusive: bool) -> None:
    if limit is None:
        return
    if rate is None or (inconclusive and rate <= limit):
        raise SemdomError("--fail-above cannot pass: too few rows were really tested, as the notes above say.")
    if rate > limit:
        print(f"{rate:.1%} is above the limit of {limit:.1%}.", file=sys.stderr)
        sys.exit(ABOVE_LIMIT)
