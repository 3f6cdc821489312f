"""Timing an attack across ranks and restarts."""

import time
from pathlib import Path
from typing import Any

from semdom.files import read_json, write_json

_NO_TIME: dict[str, Any] = {"seconds": 0.0, "profile": {}}


def slowest_rank(folder: Path) -> dict[str, Any]:
    timings = [read_json(path) for path in sorted(folder.glob(".timing-*.json"))]
    return max(timings, key=lambda timing: timing["seconds"], default=_NO_TIME)


class Clock:
    """A rank's attack time and its models' share of it, summed over resumed runs."""

    def __init__(self, folder: Path, rank: int, models: dict[str, Any]) -> None:
        self.path, self.models = folder / f".timing-{rank}.json", models
        self.started = self.saved_at = time.perf_counter()
        # What the models did before the first row, such as the victim's checks, is no part of the attack.
        self.at_start = {role: dict(vars(model.meter)) for role, model in models.items()}
        self.before = read_json(self.path) if self.path.exists() else _NO_TIME

    def save(self, every: float = 0.0) -> None:
        now = time.perf_counter()
        if now - self.saved_at < every:
            return
        self.saved_at = now
        profile = {
            role: {
                key: value - self.at_start[role][key] + self.before["profile"].get(role, {}).get(key, 0)
                for key, value in vars(model.meter).items()
            }
            for role, model in self.models.items()
        }
        write_json(self.path, {"seconds": self.before["seconds"] + now - self.started, "profile": profile})
