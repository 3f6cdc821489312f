import csv
import json
import subprocess
import sys
from pathlib import Path

import pytest
from helpers import quick_attack, run_main

from semdom.cli.main import main
from semdom.runs.folder import RunFolder
from semdom.runs.textattack import import_rows, read_log

EDITED = ["Well, I can't topup my card", "My card won't take a top up.", "I can't  top up my card\n!!"]
ORIGINAL = "I can't top up my card"


def make_run(path, edited=EDITED, label="top_up", sound=None, original=(ORIGINAL,)):
    """One row with a finding for each edited text, which is its last field."""
    row = {"id": 7, "status": "success", "label": "top_up", "prediction": "other", "original": original, "queries": 3}
    facts = import_rows([row | {"adversarial": [*original[:-1], text]} for text in edited], path, "by hand", [])
    folder = RunFolder(path)
    rows = list(folder.rows())
    findings = [row["findings"][0] for row in rows]
    for finding, verdict in zip(findings, sound or (), strict=False):
        finding["audit"] = {"sound": verdict, "reason": "", "score": None}
    folder.results.write_text(json.dumps(rows[0] | {"findings": findings, "label": label}) + "\n")
    facts["task"]["spellings"] = {"top_up": "Top_Up"}
    folder.write_summary(facts | ({"audit": {}} if sound else {}))
    return path


def exported(run, *flags):
    assert run_main(main, "export", run, "--examples", run / "a.jsonl", "--csv", run / "a.csv", *flags) == 0
    with (run / "a.csv").open(encoding="utf-8-sig", newline="") as file:
        return list(map(json.loads, (run / "a.jsonl").read_text().splitlines())), list(csv.DictReader(file))


def test_every_finding_is_an_example_under_the_label_as_the_data_spells_it(tmp_path):
    examples, (line,) = exported(make_run(tmp_path))
    assert examples == [{"text": text, "label": "Top_Up", "id": 7} for text in EDITED]
    assert line["original_text"] == "I can't [[top]] [[up]] my card"
    assert line["perturbed_text"] == "[[Well]], I can't [[topup]] my card"


def test_an_attack_hands_its_spellings_to_the_export(tmp_path):
    examples, _ = exported(quick_attack([{"text": "A good film.", "label": "Positive "}], tmp_path).path)
    assert examples == [{"text": "A fine film.", "label": "Positive", "id": 0}]


def test_several_labels_are_exported_as_a_list(tmp_path):
    examples, (line,) = exported(make_run(tmp_path, label=["card", "top_up"]))
    assert examples[0]["label"] == ["card", "Top_Up"]
    assert json.loads(line["ground_truth_output"]) == ["card", "top_up"]


def test_after_an_audit_only_the_findings_that_passed_are_exported(tmp_path):
    examples, _ = exported(make_run(tmp_path, sound=[False, True, None]))
    assert [example["text"] for example in examples] == [EDITED[1]]
    assert read_log(tmp_path / "a.csv", [])[0]["adversarial"] == [EDITED[1]]


def test_findings_marked_as_not_bugs_are_left_out(tmp_path):
    def mark(path, texts):
        path.write_text(json.dumps({"not_a_bug": [{"original": [ORIGINAL], "adversarial": [text]} for text in texts]}))

    run = make_run(tmp_path / "run")
    mark(run / "marks.json", EDITED[:1])
    assert [example["text"] for example in exported(run)[0]] == EDITED[1:]
    mark(tmp_path / "all.json", EDITED)
    examples, (line,) = exported(run, "--marks", tmp_path / "all.json")
    assert (examples, line["result_type"], line["perturbed_text"]) == ([], "Failed", ORIGINAL)


@pytest.mark.parametrize("edited", [*EDITED, "=1+1 " + ORIGINAL, "'=1 " + ORIGINAL, "card my up top can't I", ""])
@pytest.mark.parametrize("first", [(), ("Text_pair: one\ntwo [[wiki]]",)])
def test_the_csv_is_safe_in_a_spreadsheet_and_reads_back(tmp_path, edited, first):
    _, (line,) = exported(make_run(tmp_path, [edited], original=[*first, ORIGINAL]))
    assert not line["perturbed_text"].startswith("=")
    (row,) = read_log(tmp_path / "a.csv", [])
    assert (row["original"], row["adversarial"]) == ([*first, ORIGINAL], [*first, edited])


def test_the_csv_has_the_columns_of_a_real_log(tmp_path):
    with (Path(__file__).parent / "textattack_logs/single-file.csv").open() as file:
        assert list(exported(make_run(tmp_path))[1][0]) == next(csv.reader(file))


@pytest.mark.parametrize(
    ("flag", "name"), [("--csv", "input.csv"), ("--csv", "results.jsonl"), ("--examples", "results.jsonl")]
)
def test_an_export_replaces_only_its_own_earlier_file(tmp_path, flag, name):
    run = make_run(tmp_path)
    assert exported(run) == exported(run)
    (run / "input.csv").write_text("text,label\n")
    before = (run / name).read_bytes()
    assert run_main(main, "export", run, flag, run / name) != 0
    assert (run / name).read_bytes() == before


def test_an_export_imports_nothing_slow(tmp_path):
    flags = ["export", make_run(tmp_path), "--csv", tmp_path / "a.csv", "--examples", tmp_path / "a.jsonl"]
    code = "import sys; from semdom.cli.main import main; main(); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code, *flags], text=True).split()
    assert {"torch", "transformers", "pytorch_lightning", "datasets", "pandas", "scipy", "nltk"}.isdisjoint(loaded)
