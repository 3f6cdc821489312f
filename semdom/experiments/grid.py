"""A grid file: which models to train and which attacks to run. docs/reproduce.md describes its keys."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from semdom.errors import SemdomError, first_line
from semdom.files import read_yaml

# Flags of semdom-train without their dashes, or the name of a finished model.
ModelSpec = dict[str, Any] | str


@dataclass
class DatasetSpec:
    victims: dict[str, ModelSpec]
    proposer: str
    rows: int | None = None
    budget: int | None = None
    data: str | None = None
    quality: bool = False
    audit: bool = False


@dataclass
class Study:
    """The recipe `paper` against one victim, under several proposers."""

    dataset: str
    victim: str
    proposers: dict[Any, str]
    rows: int | None = None
    quality: bool = False
    syn: bool = True
    # Pairs of rows to test against each other.
    compare: list[list[str]] = field(default_factory=list)


@dataclass
class Grid:
    untrained_proposer: str
    recipes: list[str]
    datasets: dict[str, DatasetSpec]
    proposers: dict[str, ModelSpec] = field(default_factory=dict)
    seed: int = 0
    syn_model: str | None = None
    encoder: str | None = None
    transfer_from: str = "bert"
    ablation: Study | None = None
    sweep: Study | None = None
    variations: Study | None = None
    candidates: dict[str, Any] | None = None

    def studies(self) -> dict[str, Study]:
        named = {"ablation": self.ablation, "sweep": self.sweep, "variations": self.variations}
        return {name: study for name, study in named.items() if study}


def load_grid(path: Path) -> Grid:
    content = read_yaml(path)
    try:
        content.pop("shared", None)  # a place for YAML anchors
        content["datasets"] = {name: DatasetSpec(**spec) for name, spec in content["datasets"].items()}
        content |= {name: Study(**content[name]) for name in ("ablation", "sweep", "variations") if name in content}
        grid = Grid(**content)
    except (TypeError, KeyError, AttributeError, ValueError) as error:
        raise SemdomError(f"{path} is not a valid grid: {first_line(error)}") from error
    grid.proposers["untrained"] = grid.untrained_proposer
    used = [spec.proposer for spec in grid.datasets.values()] + list(
        (grid.candidates or {}).get("proposers", {}).values()
    )
    for name, study in grid.studies().items():
        used += study.proposers.values()
        if study.dataset not in grid.datasets or study.victim not in grid.datasets[study.dataset].victims:
            raise SemdomError(f"{path}: {name} uses the victim {study.dataset}/{study.victim}, which is not defined.")
        if unknown := [row for pair in study.compare for row in pair if row not in study.proposers]:
            raise SemdomError(f"{path}: {name} compares {unknown[0]!r}, which is not one of its rows.")
    if unknown := [name for name in used if name not in grid.proposers]:
        raise SemdomError(f"{path} uses the proposer {unknown[0]!r} but does not define it.")
    return grid
