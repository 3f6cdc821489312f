import csv
import json

import pytest
from helpers import ROOT, lexicon_victim, quick_attack, run_main, top_label
from semdom.judging.judges import changed_passages
from semdom.judging.label_judge import PromptedJudge

import semdom
from semdom.cli.main import main

JUDGES = {
    "label_judge": lambda inputs: ["positive"] * len(inputs),
    "meaning_judge": lambda pairs: [0.2 if "excellent" in new else 0.9 for _, new in pairs],
    "fluency_judge": lambda texts: [-20.0 if "enormous" in text else -10.0 for text in texts],
}
TEXTATTACK_LOG = """\
"original_text","perturbed_text","original_score","perturbed_score","original_output","perturbed_output","ground_truth_output","num_queries","result_type"
"[[[[Premise]]]]: It is: big<SPLIT>[[[[Hypothesis]]]]: a [[good]] film","[[[[Premise]]]]: It is: big<SPLIT>[[[[Hypothesis]]]]: a [[fine]] film",0.1,0.7,1,0,1,12,"Successful"
"[[[[Premise]]]]: x<SPLIT>[[[[Hypothesis]]]]: [[bad]]","[[[[Premise]]]]: x<SPLIT>[[[[Hypothesis]]]]: [[poor]]",0.1,0.2,0,0,0,30,"Failed"
"""  # noqa: E501


def test_an_audit_adds_three_verdicts_and_the_sound_rate(tmp_path):
    run = semdom.audit(quick_attack(out=tmp_path), **JUDGES)
    verdicts = [
        [row["audit"][key] for key in ("label_kept", "meaning_kept", "natural", "sound")] for row in run.successes()
    ]
    assert verdicts == [[True, True, True, True], [True, True, False, False], [False, False, True, False]]
    assert run.metrics["sound_rate"] == 0.25 and run.metrics["sound_rate_interval"] and not run.summary["notes"]
    assert quick_attack(out=tmp_path).metrics == run.metrics  # running the attack again keeps the audit
    assert run_main(main, "export", tmp_path, "--examples", tmp_path / "sound.jsonl") == 0
    assert json.loads((tmp_path / "sound.jsonl").read_text()) == {
        "text": "A fine film.",
        "label": "positive",
        "id": 0,
    }


def test_exported_examples_spell_labels_as_the_data_does(tmp_path):
    run = quick_attack([{"text": "A good film.", "label": "Positive "}])
    assert run_main(main, "export", run.path, "--examples", tmp_path / "more.jsonl") == 0
    assert json.loads((tmp_path / "more.jsonl").read_text())["label"] == "Positive"


def test_a_long_field_is_judged_by_its_edited_sentences():
    filler = "One two three four. " * 20
    assert list(changed_passages([f"{filler}It is good. End."], [f"{filler}It is fine. End."])) == [
        ("It is good.", "It is fine.")
    ]


def test_a_textattack_log_is_audited(tmp_path):
    (tmp_path / "log.csv").write_text(TEXTATTACK_LOG)
    with pytest.raises(semdom.SemdomError, match="--labels"):
        semdom.audit(tmp_path / "log.csv", **JUDGES)
    run = semdom.audit(tmp_path / "log.csv", labels=["negative", "positive"], **JUDGES)
    (row,) = run.successes()
    assert row["adversarial"] == ["It is: big", "a fine film"]
    assert row["edits"] == [{"field": 1, "start": 2, "end": 6, "old": "good", "new": "fine"}]
    assert (run.metrics["sound_rate"], run.metrics["mean_queries"]) == (0.5, 21)


def test_the_csv_export_is_safe_in_a_spreadsheet_and_reads_back(tmp_path):
    run = quick_attack(["=1+1 is a good film", "-good"])
    assert run_main(main, "export", run.path, "--csv", tmp_path / "log.csv") == 0
    with (tmp_path / "log.csv").open(encoding="utf-8-sig") as file:
        header, first, _ = csv.reader(file)
    assert header == next(csv.reader(TEXTATTACK_LOG.splitlines()))
    assert first[:2] == ["'=1+1 is a [[good]] film", "'=1+1 is a [[fine]] film"]
    again = semdom.audit(tmp_path / "log.csv", **JUDGES)
    assert [row["adversarial"] for row in again.rows()] == [row["adversarial"] for row in run.rows()]


def test_the_real_label_judge_takes_any_named_labels():
    judge = PromptedJudge("google/flan-t5-small", ["sports", "business news", "science"])
    assert judge([["The striker scored twice in the football final."]]) == ["sports"]


def test_a_replay_shows_what_was_fixed(tmp_path):
    def version_two(texts):
        answers = lexicon_victim([text.replace("fine", "good").replace("bad, dull", "good") for text in texts])
        return list(map(top_label, answers))

    run = quick_attack()
    result = semdom.replay(run, version_two)
    assert [row["verdict"] for row in result["rows"]] == ["fixed", "still breaks", "original now wrong"]
    assert result["rate"] == 0.5
    same = [run.path, "--victim", f"{ROOT}/tests/helpers.py:lexicon_victim"]
    assert run_main(main, "replay", *same, "--out", tmp_path / "replay.csv", "--fail-above", 0.9) == 3
    assert (tmp_path / "replay.csv").read_text().count("still breaks") == 3
    assert run_main(main, "transfer", *same) == 0
