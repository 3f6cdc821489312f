import json
import shutil

import pytest
from helpers import ROOT, quick_attack, run_main

import semdom
from semdom.cli.main import main
from semdom.report.publish import publish
from semdom.runs.folder import RunFolder
from semdom.runs.textattack import import_rows

LOG = """\
"original_text","perturbed_text","original_score","perturbed_score","original_output","perturbed_output","ground_truth_output","num_queries","result_type"
"a [[huge]] mistake","a [[massive]] mistake",0.1,0.7,0,1,0,12,"Successful"
"a [[good]] film","a [[bad]] film",0.1,0.7,1,0,1,30,"Successful"
"""  # noqa: E501


def run_of(folder, pairs, labels=("a",)):
    rows = [
        {
            "id": n,
            "status": "success",
            "label": labels[n % len(labels)],
            "original": [old],
            "adversarial": [new],
            "queries": 2,
        }
        for n, (old, new) in enumerate(pairs)
    ]
    publish(RunFolder(folder), import_rows(rows, folder, "peer", ()))
    return folder


def verdicts(folder, pairs, **options):
    return [row["audit"]["sound"] for row in semdom.audit(run_of(folder, pairs, **options), progress=False).rows()]


def test_every_kind_of_edit_gets_the_verdict_that_a_reader_gives(tmp_path):
    text = "I can't top up, and the service is terrible."
    expected = {
        "I can't top up, and the service is terirble.": True,
        "I cant topup and the service is terrible": True,
        "Just so you know, I can't top up, and the service is terrible.": True,
        "I can't top up, and the service is awful.": True,
        "I can't top up, and the service is terrific.": False,
        "I can't top up, and the serving is terrible.": False,
        "I can't Xop up, aZd the serviQe is tKrrible.": False,
        "I can't top up, and the service is not terrible.": None,
    }
    assert verdicts(tmp_path, [(text, edited) for edited in expected]) == list(expected.values())


@pytest.mark.parametrize("labels", [("spam",), ("card", "card lost"), ("1", "2"), ("-1", "1")])
def test_the_classes_names_neither_pass_nor_fail_everything(tmp_path, labels):
    pairs = [("It was a huge mistake.", f"It was a {word} mistake.") for word in ("massive", "tiny")]
    assert verdicts(tmp_path, pairs, labels=labels) == [True, False]


def test_a_late_edit_in_a_long_text_without_full_stops_is_read(tmp_path):
    start = "we walked on and then " * 360
    pairs = [(f"{start}it was a huge mistake", f"{start}it was a {word} mistake") for word in ("massive", "tiny")]
    assert verdicts(tmp_path, pairs) == [True, False]


def test_wording_in_another_language_cannot_be_judged_nor_pass_a_gate(tmp_path):
    text = "Ich habe meine Karte verloren und brauche jetzt eine neue."
    assert verdicts(tmp_path, [(text, text.replace("jetzt", "nun")), (text, text.replace("verloren", "verlroen"))]) == [
        None,
        True,
    ]
    with pytest.raises(semdom.TooLittleTested, match="could not be judged"):
        semdom.audit(tmp_path, fail_above=0.6)
    assert [run_main(main, "audit", tmp_path, "--fail-above", limit) for limit in ("40%", "100%")] == [3, 0]


def test_a_textattack_log_is_audited(tmp_path):
    (tmp_path / "log.csv").write_text(LOG)
    run = semdom.audit(tmp_path / "log.csv", labels="negative,positive")
    assert (run.path.name, run.metrics["sound_rate"], run.metrics["mean_queries"]) == ("log-run", 0.5, 21)


def test_an_interrupted_audit_carries_on(tmp_path):
    folder, asked, fuse = run_of(tmp_path, [(f"text {n}", f"txet {n}") for n in range(70)]), [], [40]

    def judge(items):
        asked.extend(items)
        if len(asked) > fuse[0]:
            raise KeyboardInterrupt
        return [item.original[0].endswith("0") for item in items]

    with pytest.raises(KeyboardInterrupt):
        semdom.audit(folder, judge=judge)
    asked.clear()
    run = semdom.audit(folder, judge=judge)
    assert len(asked) == 70 - 32 and run.metrics["sound_rate"] == 0.1


def test_running_the_attack_again_keeps_the_audit(tmp_path):
    run = semdom.audit(quick_attack(out=tmp_path), judge=lambda items: ["fine" in item.edited[0] for item in items])
    assert run.metrics["sound_rate"] == 0.25 and quick_attack(out=tmp_path).metrics == run.metrics


def test_an_audited_run_of_format_1_keeps_its_verdicts_and_can_be_audited_anew(tmp_path):
    folder = shutil.copytree(ROOT / "tests/fixtures/format-1/run", tmp_path / "run")
    rows = [json.loads(line) for line in (folder / "results.jsonl").read_text().splitlines()]
    rows[0]["audit"] = {"label_kept": True, "meaning_kept": False, "natural": True, "sound": False, "entailment": 0.1}
    (folder / "results.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
    (folder / "report.html").write_text("<p>as release 0.1 wrote it</p>")
    audit = semdom.Run(folder).successes()[0]["findings"][0]["audit"]
    assert audit.items() >= rows[0]["audit"].items() and audit["reason"] == "meaning changed"
    assert semdom.audit(folder, judge=lambda items: [0.9] * len(items)).metrics["sound_rate"] == 0.75
