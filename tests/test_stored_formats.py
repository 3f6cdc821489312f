"""What users stored with a release must open in every later one. Never regenerate these fixtures."""

import json
import shutil

import pytest
import transformers
from helpers import ROOT, quick_attack, run_main

import semdom
from semdom.cli.main import main
from semdom.models.loading import load_pretrained
from semdom.victims.loading import load_victim

FIXTURES = ROOT / "tests/fixtures/format-1"


def test_checkpoints_of_format_1():
    model, tokenizer = load_pretrained(str(FIXTURES / "proposer.ckpt"), transformers.AutoModelForMaskedLM)
    assert model(**tokenizer("good", return_tensors="pt")).logits.shape[-1] == len(tokenizer)
    good, bad = load_victim(str(FIXTURES / "victim.ckpt"))([("good",), ("bad",)])
    assert good.scores["positive"] > 0.5 > bad.scores["positive"]


def test_a_run_folder_of_format_1_opens_and_resumes(tmp_path):
    folder = shutil.copytree(FIXTURES / "run", tmp_path / "run")
    rows = list(semdom.Run(folder).rows())
    assert run_main(main, "compare", folder, "--out", tmp_path / "page.html") == 0
    (folder / "summary.json").unlink()
    (folder / "results.jsonl").write_text(json.dumps(rows[0]) + "\n")
    resumed = list(quick_attack(out=folder).rows())
    stored = map(json.loads, (FIXTURES / "run/results.jsonl").read_text().splitlines())
    assert all(old.items() <= new.items() for old, new in zip(stored, resumed, strict=True))
    assert [row["findings"] for row in resumed] == [row["findings"] for row in rows]


def test_a_newer_format_is_refused(tmp_path):
    (tmp_path / "summary.json").write_text('{"format_version": 99}')
    with pytest.raises(semdom.SemdomError, match="Upgrade"):
        semdom.Run(tmp_path)
