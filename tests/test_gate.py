import json
import re
import runpy

import pytest
from helpers import ROOT, quick_attack, run_main
from junitparser import JUnitXml

import semdom
from semdom.cli.attack import main

TEXTS = [{"text": f"A good film, number {number}.", "label": "positive"} for number in range(40)]
TEXTS += [{"text": f"A dull story, number {number}.", "label": "negative"} for number in range(40, 44)]


def model(breaks=(), wrong=()):
    """Says positive for "good" and its swaps, but for the swaps in `breaks` and everything in `wrong`."""

    def chance(text):
        number = int((re.findall(r"\d+", text) or [99])[0])
        fine = "good" in text or (re.search("fine|decent", text) and number not in breaks)
        return 0.9 if fine and number not in wrong else 0.2

    return lambda texts: [{"negative": 1 - chance(text), "positive": chance(text)} for text in texts]


old, worse = model(breaks=range(10)), model(breaks=range(2, 30))


@pytest.fixture(scope="module")
def baseline(tmp_path_factory):
    return quick_attack(TEXTS, tmp_path_factory.mktemp("runs") / "old", old)


def cases(path):
    (suite,) = JUnitXml.fromfile(str(path))
    return {case.name: type(case.result[0]).__name__ if case.result else "passed" for case in suite}


def test_the_limit_raises_an_assertion_in_python():
    assert quick_attack(fail_above="75%").metrics["asr"] == 0.75
    with pytest.raises(AssertionError, match="75.0% is above the limit of 50.0%") as failure:
        quick_attack(fail_above=0.5)
    assert failure.value.result.metrics["asr"] == 0.75 and "[good -> fine]" in failure.value.__notes__[0]
    with pytest.raises(semdom.SemdomError, match="not a rate"):
        quick_attack(victim=None, fail_above=20)


@pytest.mark.parametrize(
    "victim, settings",
    [(model(wrong=range(39)), {}), (old, {"budget": 2}), (lambda texts: [{"positive": 0.7}] * len(texts), {})],
    ids=["mostly wrong", "budget spent on ranking", "constant"],
)
def test_a_gate_does_not_pass_when_too_little_was_tested(victim, settings, tmp_path):
    with pytest.raises(semdom.TooLittleTested):
        quick_attack(TEXTS, None, victim, fail_above=0.9, junit=tmp_path / "gate.xml", **settings)
    assert cases(tmp_path / "gate.xml")["enough was tested"] == "Error"


def test_a_few_rows_either_way_pass_and_a_real_loss_fails(baseline, tmp_path):
    quick_attack(TEXTS, None, model(breaks=range(2, 14)), baseline=baseline, junit=tmp_path / "gate.xml")
    assert set(cases(tmp_path / "gate.xml").values()) == {"passed"}
    with pytest.raises(semdom.GateFailure, match="under attack fell from 77% to 36% on 44 rows"):
        quick_attack(TEXTS, None, worse, baseline=baseline, junit=tmp_path / "gate.xml")
    failed = [name for name, outcome in cases(tmp_path / "gate.xml").items() if outcome == "Failure"]
    assert failed == ["accuracy under attack", "wording"]


def test_a_loss_that_retraining_could_explain_passes():
    rows = [{"text": f"A good film, number {number}.", "label": "positive"} for number in range(400)] + TEXTS[40:]
    before = quick_attack(rows, None, model())
    (change,) = semdom.compare(before, quick_attack(rows, None, model(wrong=range(7)), baseline=before))
    assert change.clean.p < 0.05 and not change.worse and "retraining alone" in change.sentences[0]


def test_being_wrong_more_often_is_not_robustness(baseline):
    with pytest.raises(semdom.GateFailure, match="unedited text fell from 100% to 77%") as failure:
        quick_attack(TEXTS, None, model(wrong=range(10)), baseline=baseline)
    assert failure.value.result.metrics["asr"] == 0
    (change,) = semdom.compare(baseline, failure.value.result)
    assert change.worse and change.under_attack.difference == 0 and not change.fixed and len(change.newly_wrong) == 10


def test_rows_added_to_the_data_do_not_spoil_a_baseline(baseline):
    with pytest.raises(semdom.GateFailure, match="on 44 rows"):
        quick_attack([{"text": "So good.", "label": "positive"}, *TEXTS], None, worse, baseline=baseline)


@pytest.mark.parametrize(
    "data, settings, cause",
    [
        (TEXTS, {"budget": 20}, "--budget was 75, now 20"),
        (TEXTS, {"protect": "good"}, "--protect was not set, now good"),
        (TEXTS, {"label_column": "none"}, "--label-column was not set, now none"),
        (["A good song."], {}, "only 0 of the 1 row"),
    ],
)
def test_a_wrong_baseline_is_refused_before_the_model_is_asked(baseline, data, settings, cause):
    with pytest.raises(semdom.SemdomError, match=cause):
        quick_attack(data, None, lambda texts: pytest.fail("asked"), baseline=baseline, **settings)
    with pytest.raises(semdom.SemdomError, match="its own baseline"):
        quick_attack(TEXTS, baseline.path, old, baseline=baseline)


def test_marks_in_the_baseline_hold_for_the_new_run(tmp_path):
    before = quick_attack(TEXTS, None, old)
    edited = [{"original": row["text"], "adversarial": row["text"].replace("good", "fine")} for row in TEXTS]
    (before.path / "marks.json").write_text(json.dumps({"not_a_bug": edited}))
    quick_attack(TEXTS, None, worse, baseline=before, fail_above=0)
    quick_attack(TEXTS, None, worse, marks=before.path / "marks.json", fail_above=0)


def test_junit_never_replaces_a_users_file(tmp_path):
    (tmp_path / "mine.xml").write_text("<mine/>")
    with pytest.raises(semdom.SemdomError, match="did not write it"):
        quick_attack(victim=lambda texts: pytest.fail("asked"), junit=tmp_path / "mine.xml")
    assert (tmp_path / "mine.xml").read_text() == "<mine/>"


def test_junit_holds_any_text(tmp_path):
    quick_attack(["A good film \x00\x1b ]]> <a &", "A bad film"], junit=tmp_path / "gate.xml")
    assert cases(tmp_path / "gate.xml")["wording"] == "passed" and r"\x1b" in (tmp_path / "gate.xml").read_text()


def test_the_command_lists_what_broke_and_what_was_fixed(tmp_path, capsys):
    (tmp_path / "data.json").write_text(json.dumps(TEXTS))

    def attack(victim, out, *more):
        models = ["--victim", f"{__file__}:{victim}", "--recipe", f"{ROOT}/tests/helpers.py:table_recipe"]
        return run_main(main, *models, "--data", tmp_path / "data.json", "--out", tmp_path / out, *more)

    assert attack("old", "old") == 0
    assert attack("old", "same", "--baseline", tmp_path / "old") == 0
    assert "The gate passed." in capsys.readouterr().out
    assert attack("worse", "new", "--baseline", tmp_path / "old") == 3
    printed = capsys.readouterr()
    assert "Newly broken by an edit (20 rows" in printed.out and "Fixed (2 rows)" in printed.out
    assert "row 10, positive -> negative: A [good -> fine] film" in printed.out and "The gate failed." in printed.err


def test_the_pytest_example_in_the_docs(tmp_path, monkeypatch):
    (example,) = re.findall(r"```python\n(# test_robustness.py.*?)```", (ROOT / "docs/ci.md").read_text(), re.S)
    rows = "".join(f'"{row["text"]}",{row["label"]}\n' for row in TEXTS)
    (tmp_path / "test.csv").write_text(f"text,label\n{rows}")
    (tmp_path / "example.py").write_text(example)
    source = "def {}(texts):\n    return ['negative' if {} else 'positive' for text in texts]\n"
    steady, brittle = "'story' in text.lower()", "'film' not in text"
    (tmp_path / "model.py").write_text(source.format("pipeline", steady))
    monkeypatch.chdir(tmp_path)
    semdom.attack("model.py:pipeline", "test.csv", "baseline", edits="typos,surface,framing", n=500, progress=False)
    test = runpy.run_path("example.py")["test_the_model_is_no_less_robust"]
    test(tmp_path / "same")
    (tmp_path / "next").mkdir()
    for name in ("test.csv", "baseline"):
        (tmp_path / name).rename(tmp_path / "next" / name)
    (tmp_path / "next/model.py").write_text(source.format("pipeline", brittle))
    monkeypatch.chdir(tmp_path / "next")
    with pytest.raises(AssertionError, match="under attack fell"):
        test(tmp_path / "worse")
