"""Adding the judges' verdicts to a run."""

from collections.abc import Iterator
from itertools import islice
from typing import Any

from semdom.attacks.folder import Row, RunFolder
from semdom.files import exclusive
from semdom.judging.judges import Judges
from semdom.metrics.attack import is_success
from semdom.report.publish import publish

_CHUNK = 512


def success_chunks(folder: RunFolder) -> Iterator[list[Row]]:
    successes = filter(is_success, folder.rows())
    while chunk := list(islice(successes, _CHUNK)):
        yield chunk


def add_audit(folder: RunFolder, judges: Judges, names: dict[str, str] | None = None) -> None:
    """`names` gives numbered labels the names that the judges know."""
    with exclusive(folder.path):
        summary = folder.summary()
        verdicts: dict[int, Any] = {}
        for chunk in success_chunks(folder):
            named = [row | {"label": (names or {}).get(row["label"], row["label"])} for row in chunk]
            verdicts.update(zip((row["id"] for row in chunk), judges.verdicts(named), strict=True))
        folder.annotate("audit", verdicts)
        checks = ("label_kept", "meaning_kept", "natural", "sound")
        passed = {check: sum(verdict[check] for verdict in verdicts.values()) for check in checks}
        publish(folder, summary | {"audit": {"judges": judges.names, "passed": passed}})
