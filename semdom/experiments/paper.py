"""The figures that the paper prints (Zhang et al., IJCAI 2023, section 4), to set beside ours."""

from typing import Any

_DATASETS = ("mr", "imdb", "sst2", "mnli", "snli")
_VICTIMS = ("bilstm", "bert", "distilbert")
_RECIPES = ("pwws", "textfooler", "bae", "bert-attack", "paper")


def _block(dataset: str, victims: tuple[str, ...], text: str) -> dict[tuple[str, str, str], Any]:
    """One line a recipe, with the victims' cells separated by bars."""
    return {
        (dataset, victim, recipe): tuple(map(float, cell.split()))
        for recipe, line in zip(_RECIPES, text.strip().splitlines(), strict=True)
        for victim, cell in zip(victims, line.split("|"), strict=True)
    }


ACCURACY = {
    (dataset, victim): value
    for victim, values in zip(
        _VICTIMS,
        [(78.1, 74.0, 84.5, 63.8, 69.2), (83.8, 94.3, 92.4, 84.0, 89.7), (83.4, 93.7, 90.0, 81.7, 87.0)],
        strict=True,
    )
    for dataset, value in zip(_DATASETS, values, strict=True)
}

# ASR, queries and PP.
_TABLE_3 = """
    61.5 69.7 20.0 | 51.8 62.4 16.0 | 57.3 70.2 19.2
    81.7 58.6 11.5 | 63.4 58.4 20.8 | 63.3 62.4 13.0
    68.0 57.4 11.8 | 56.4 63.9 13.5 | 61.5 59.7 12.2
    70.3 67.6 10.7 | 55.4 58.6 12.2 | 64.0 65.1 10.3
    82.3 53.5 10.3 | 65.4 57.6 11.8 | 69.4 54.3 10.1

    54.8 397 4.5 | 39.3 355 5.5 | 54.4 397 4.5
    73.4 289 2.5 | 49.2 331 3.6 | 68.3 296 2.8
    58.9 288 3.0 | 43.3 325 4.1 | 67.8 376 3.4
    66.0 298 2.2 | 42.4 315 2.4 | 65.1 293 2.0
    75.7 265 2.2 | 59.5 331 2.4 | 73.6 270 1.6

    64.0 68.7 19.0 | 54.0 59.7 16.4 | 59.1 69.6 21.4
    76.0 59.8 13.0 | 68.0 52.4 21.0 | 67.1 61.9 13.3
    68.0 56.5 12.4 | 58.6 60.8 12.9 | 60.8 59.2 12.8
    68.3 65.8 11.4 | 64.8 68.8 11.1 | 67.0 65.8 10.8
    75.4 51.7 10.7 | 68.7 50.4 10.9 | 70.1 51.8 10.6

    57.2 73.3 9.5 | 69.6 66.0 9.0 | 64.1 76.7 11.6
    75.3 63.5 5.5 | 83.6 58.3 8.3 | 76.6 62.8 7.0
    73.9 63.9 5.7 | 80.2 61.8 6.9 | 77.9 62.1 6.9
    80.2 70.0 5.0 | 86.3 67.9 5.5 | 84.8 70.3 5.4
    81.7 63.0 5.2 | 87.3 61.3 5.4 | 86.4 62.8 5.4

    77.8 74.0 9.7 | 77.6 57.0 11.4 | 76.8 74.2 10.9
    93.3 56.8 6.6 | 92.9 54.3 7.1 | 90.9 53.4 7.0
    83.6 56.2 6.5 | 76.9 52.9 7.4 | 76.1 52.3 7.6
    93.7 66.3 5.9 | 91.0 64.7 6.1 | 91.2 66.3 5.9
    94.3 58.3 5.9 | 92.9 52.1 5.9 | 91.8 52.3 5.8
"""
ATTACKS = {
    key: cell
    for dataset, text in zip(_DATASETS, _TABLE_3.split("\n\n"), strict=True)
    for key, cell in _block(dataset, _VICTIMS, text).items()
}

# Of Tables 4 and 5 only the first block is here, read as MR: its BERT cells in Table 5 recur in Table 7.
_TABLE_4 = """
    9.9 | 15.8
    12.3 | 15.6
    13.9 | 24.5
    8.1 | 19.9
    18.6 | 31.0
"""
TRANSFER = _block("mr", ("bilstm", "distilbert"), _TABLE_4)

# Syn and Sem.
_TABLE_5 = """
    0.123 0.567 | 0.171 0.738 | 0.119 0.543
    0.144 0.633 | 0.169 0.737 | 0.140 0.598
    0.146 0.600 | 0.163 0.654 | 0.143 0.583
    0.144 0.624 | 0.165 0.686 | 0.142 0.599
    0.151 0.647 | 0.176 0.792 | 0.147 0.742
"""
QUALITY = _block("mr", _VICTIMS, _TABLE_5)

CANDIDATES = {
    "BAE": "performance, time, credit, work, role, performances, impression, experience, job, billing",
    "Ours w/o Iterative": "performance, job, role, award, oscar, career, performances, title, awards, debut",
    "Ours": "characters, actors, effects, scenes, films, acting, performances, movies, director, directing",
}

# ASR, Syn and Sem.
ABLATION = {
    "Init": (56.4, 0.164, 0.654),
    "Lmlm (MNLI)": (57.1, 0.141, 0.677),
    "Lmlm": (56.7, 0.181, 0.688),
    "Lsem + Lmlm": (60.6, 0.179, 0.848),
    "Ours": (65.4, 0.176, 0.792),
}
