import csv
import json

import pytest
import yaml
from helpers import REVIEWS, ROOT, ROWS, quick_attack, run_main

import semdom
from semdom.cli.main import main
from semdom.experiments.cells import Experiment
from semdom.experiments.grid import load_grid
from semdom.experiments.ratings import krippendorff_alpha, score_sheets
from semdom.report.tables import Table


@pytest.fixture
def small_grid(tmp_path):
    """One attack on a victim whose weights lie in a file of their own. Returns a function that runs the grid."""
    (tmp_path / "weights.json").write_text('{"good": "good"}')
    (tmp_path / "model.py").write_text(
        "import json, pathlib\nfrom helpers import lexicon_victim\n\n"
        "def victim(texts):\n"
        f"    good = json.loads(pathlib.Path({str(tmp_path / 'weights.json')!r}).read_text())['good']\n"
        "    return lexicon_victim([text.replace('good', good) for text in texts])\n"
    )
    for name in ("a.jsonl", "b.jsonl"):
        (tmp_path / name).write_text("".join(json.dumps(row) + "\n" for row in ROWS))

    def run(data="a.jsonl", **more):
        victims = {"mine": f"{tmp_path}/model.py:victim"}
        dataset = {"data": str(tmp_path / data), "proposer": "untrained", "victims": victims}
        recipes = [f"{ROOT}/tests/helpers.py:table_recipe"]
        grid = {"untrained_proposer": "unused", "recipes": recipes, "datasets": {"own": dataset}, **more}
        (tmp_path / "grid.yaml").write_text(yaml.safe_dump(grid))
        return run_main(main, "reproduce", tmp_path / "grid.yaml", "--out", tmp_path / "out")

    return run


def test_a_grid_never_gives_old_results_for_new_inputs(small_grid, tmp_path):
    assert small_grid() == 0
    assert "data was" in small_grid(data="b.jsonl")
    assert "encoder was None" in small_grid(encoder="another/encoder")
    assert small_grid() == 0
    (tmp_path / "weights.json").write_text('{"good": "bad"}')
    assert "victim has changed" in small_grid()
    (tmp_path / "a.jsonl").write_text(json.dumps(ROWS[0]))
    assert "the content of" in small_grid()


def test_a_grids_report_replaces_only_its_own_files(small_grid, tmp_path):
    table = tmp_path / "out/report/table3.md"
    table.parent.mkdir(parents=True)
    table.write_text("my notes")
    assert "did not write it" in small_grid()
    assert table.read_text() == "my notes"
    table.unlink()
    assert small_grid() == 0
    # As release 0.1 left it.
    for receipt in table.parent.glob(".*.semdom"):
        receipt.unlink()
    for marker in (tmp_path / "out/cells").rglob("*.json"):
        marker.write_text(json.dumps({key: json.loads(marker.read_text())[key] for key in ("spec", "result")}))
    assert small_grid() == 0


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
    with (report / "table3.csv").open(encoding="utf-8-sig") as file:
        lines = list(csv.DictReader(file))
    assert len(lines) == 4
    for line in lines:
        rows = semdom.Run(tmp_path / f"out/runs/mr-{line['Victim']}-{line['Recipe']}").rows()
        broken = [row["status"] == "success" for row in rows if row["status"] in ("success", "failed")]
        assert int(line["Attacked"]) == len(broken) and line["ASR"].startswith(f"{sum(broken) / len(broken):.1%}")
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
