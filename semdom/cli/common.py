"""What every command does around its work."""

import gc
import io
import logging
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from semdom.errors import SemdomError
from semdom.preemption import Preempted, on_warning, requeue, stop_now
from semdom.report.text import plain

GATE_FAILED = 3
PREEMPTED = 75
INTERRUPTED = 130


class _PlainLines(logging.Handler):
    """Looks stderr up for each line, as a progress bar swaps it for one that prints above the bar."""

    def emit(self, record: logging.LogRecord) -> None:
        print(plain(record.getMessage()), file=sys.stderr)


@contextmanager
def command() -> Iterator[None]:
    """Quieten libraries, and turn errors that the user can act on into one line."""
    os.environ.setdefault("TRANSFORMERS_VERBOSITY", "error")
    os.environ.setdefault("HF_HUB_VERBOSITY", "error")
    # Walking the libraries' million objects would take a third of the start-up.
    gc.set_threshold(50_000)
    if not sys.stderr.isatty():
        os.environ.setdefault("HF_HUB_DISABLE_PROGRESS_BARS", "1")
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # as stderr does, where a terminal lacks a character
    warnings = _PlainLines(logging.WARNING)
    logging.getLogger("semdom").addHandler(warnings)
    try:
        with on_warning(stop_now):
            yield
    except (SemdomError, OSError) as error:
        sys.exit(f"error: {plain(error)}")
    except Preempted as stop:
        then = "The job is requeued." if requeue(stop) else "The same command carries on from here."
        print(f"Saved and stopped on the warning signal. {then}", file=sys.stderr)
        sys.exit(PREEMPTED)
    except KeyboardInterrupt:
        print("Interrupted. The same command carries on from here.", file=sys.stderr)
        sys.exit(INTERRUPTED)
    finally:
        logging.getLogger("semdom").removeHandler(warnings)


@contextmanager
def gated(announce: bool) -> Iterator[None]:
    """Turn a gate's failure into its exit code. One that tested too little is an error like any other."""
    from semdom.api.gate import GateFailure, TooLittleTested

    try:
        yield
    except TooLittleTested:
        raise
    except GateFailure as failure:
        print(failure, file=sys.stderr)
        sys.exit(GATE_FAILED)
    if announce:
        print("The gate passed.")
