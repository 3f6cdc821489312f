import csv
import json

import pytest
import yaml
from helpers import REVIEWS, ROOT, quick_attack, run_main

from semdom.cli.main import main
from semdom.experiments import paper
from semdom.experiments.cells import Experiment
from semdom.experiments.grid import load_grid
from semdom.experiments.ratings import krippendorff_alpha, score_sheets
from semdom.report.tables import Table


def test_a_grid_gives_every_table_and_figure_and_is_not_run_twice(tiny, tmp_path, capsys):
    study = {"dataset": "mr", "victim": "bert", "rows": 6}
    grid = {
        "untrained_proposer": tiny["bert"],
        "encoder": tiny["bert"],
        "syn_model": tiny["bert"],
        "recipes": ["bae", "paper"],
        "proposers": {"trained": {"data.corpus": "mr", "data.cycles": 2}},
        "datasets": {
            "mr": {
                "rows": 6,
                "proposer": "trained",
                "quality": True,
                "victims": {
                    "bert": f"{ROOT}/tests/helpers.py:lexicon_victim",
                    "distilbert": tiny["sentiment"],
                },
            }
        },
        "ablation": study | {"proposers": {"Init": "untrained", "Ours": "trained"}, "compare": [["Ours", "Init"]]},
        "sweep": study | {"proposers": {2: "trained"}},
        "candidates": {"text": "a good film", "word": "good", "proposers": {"Ours": "trained"}},
    }
    (tmp_path / "grid.yaml").write_text(yaml.safe_dump(grid))
    for split in ("train", "test"):
        (tmp_path / f"mr_{split}.csv").write_bytes(REVIEWS.read_bytes())
    command = ["reproduce", tmp_path / "grid.yaml", "--out", tmp_path / "out", "--data-dir", tmp_path]
    assert run_main(main, *command) == 0
    report = tmp_path / "out/report"
    expected = {f"table{number}.{kind}" for number in range(2, 8) for kind in ("md", "tex", "csv")}
    assert expected | {"figure1.png", "figure2.png", "table7-tests.md"} <= {path.name for path in report.iterdir()}
    assert "65.4 / 57.6 / 11.8" in (report / "table3.md").read_text()
    capsys.readouterr()
    assert run_main(main, *command) == 0
    assert "==" not in capsys.readouterr().out
    (tmp_path / "grid.yaml").write_text(yaml.safe_dump(grid | {"seed": 1}))
    assert "other settings" in run_main(main, *command)


@pytest.mark.parametrize("name", ["small", "full"])
def test_shipped_grids_are_whole(tmp_path, name):
    cells = Experiment(load_grid(ROOT / f"configs/grids/{name}.yaml"), tmp_path).cells
    names = [cell.name for cell in cells]
    assert all(names.index(need) < place for place, cell in enumerate(cells) for need in cell.needs)
    assert {f"runs/{data}-bilstm-pwws" for data in ("mr", "imdb", "sst2", "mnli", "snli")} <= set(names)


def test_the_papers_tables_agree_with_each_other():
    key = ("mr", "bert", "paper")
    assert (paper.ATTACKS[key][0], *paper.QUALITY[key]) == paper.ABLATION["Ours"]
    assert len(paper.ATTACKS) == 75


def test_tables_escape_their_cells():
    table = Table("t", "T", ["a_b"], [["5% | x"]])
    assert r"5\% | x \\" in table.latex() and r"| 5% \| x |" in table.markdown()


def test_alpha_against_a_case_worked_by_hand():
    # Observed disagreement (0 + 1 + 0) / 3; expected 2 * 3 * 3 / (6 * 5).
    assert krippendorff_alpha([[1, 1], [1, 2], [2, 2], [5]]) == pytest.approx(1 - (1 / 3) / 0.6)


def test_a_blind_sheet_goes_out_and_its_ratings_come_back(tmp_path):
    runs = [quick_attack(out=tmp_path / name).path for name in ("ours", "theirs")]
    assert run_main(main, "sheet", *runs, "--out", tmp_path) == 0
    assert "already holds" in run_main(main, "sheet", *runs, "--out", tmp_path)
    sheet, key = (
        (tmp_path / "sheet.csv").read_text(encoding="utf-8-sig"),
        json.loads((tmp_path / "key.json").read_text()),
    )
    assert "ours" not in sheet and "positive" not in sheet
    header, *lines = csv.reader(sheet.splitlines())
    rated = [[*line[:3], 5 if key[line[0]]["run"] == "ours" else 2, 3, "Positive"] for line in lines]
    for name, delimiter in (("a.csv", ","), ("b.csv", ";")):
        with (tmp_path / name).open("w", newline="") as file:
            csv.writer(file, delimiter=delimiter).writerows([header, *rated])
    ours, theirs, alpha = score_sheets(tmp_path / "key.json", [tmp_path / "a.csv", tmp_path / "b.csv"]).rows
    assert (ours[1][:4], theirs[1][:4], ours[3][:4], alpha[1]) == ("5.00", "2.00", "0.67", "1.00")
    (tmp_path / "a.csv").write_text((tmp_path / "a.csv").read_text().replace(",5,", ",9,"))
    assert "from 1 to 5" in run_main(main, "ratings", tmp_path / "a.csv", "--key", tmp_path / "key.json")
