"""semdom.audit"""

from pathlib import Path

from semdom.api.run import Run


def audit(run: Run | str | Path) -> Run:
    raise NotImplementedError
