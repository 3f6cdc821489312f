"""semdom.replay"""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from semdom.api.run import Run
from semdom.judging.replay import replay_run
from semdom.victims.loading import load_victim


def replay(run: Run | str | Path, victim: Any, *, labels: Sequence[str] = ()) -> dict[str, Any]:
    """Put a run's successes to another victim. Returns `counts`, `rate`, `interval` and `rows`."""
    return replay_run(Run(run).folder, load_victim(str(victim) if isinstance(victim, Path) else victim), labels)
