"""What every command does around its work."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from semdom.errors import SemdomError

ABOVE_LIMIT = 3
INTERRUPTED = 130


@contextmanager
def command() -> Iterator[None]:
    """Quieten libraries, and turn errors that the user can act on into one line."""
    os.environ.setdefault("TRANSFORMERS_VERBOSITY", "error")
    os.environ.setdefault("HF_HUB_VERBOSITY", "error")
    if not sys.stderr.isatty():
        os.environ.setdefault("HF_HUB_DISABLE_PROGRESS_BARS", "1")
    try:
        yield
    except (SemdomError, OSError) as error:
        sys.exit(f"error: {error}")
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
