import json
import random

import pytest
from helpers import ROOT, ROWS, TAGGED, lexicon_victim, quick_attack, run_main, tagger, top_label

import semdom
from semdom.cli.main import main

SAME = ["--victim", f"{ROOT}/tests/helpers.py:lexicon_victim"]
GOOD = [{"text": f"A good film, number {number}.", "label": "positive"} for number in range(6)]
DULL = [{"text": "A dull story.", "label": "negative"}]


def after(**replacements):
    """The lexicon's model, reading some words as others."""

    def victim(texts):
        for old, new in replacements.items():
            texts = [text.replace(old, new) for text in texts]
        return lexicon_victim(texts)

    return victim


def numbered(texts):
    return [[answer["positive"], answer["negative"]] for answer in lexicon_victim(texts)]


def test_a_replay_shows_what_was_fixed(tmp_path, capsys):
    run = quick_attack()
    result = semdom.replay(run, lambda texts: list(map(top_label, after(fine="good", bad="great", dull="")(texts))))
    assert [row["verdict"] for row in result["rows"]] == ["fixed", "still breaks", "original now wrong"]
    assert result["rate"] == 0.5 == result["by_kind"]["wording"]["rate"]
    outputs = ["--out", tmp_path / "replay.csv", "--junit", tmp_path / "replay.xml"]
    assert run_main(main, "replay", run.path, *SAME, *outputs, "--fail-above", 0.9) == 3
    assert "Still breaks (3 rows)" in capsys.readouterr().out
    assert (tmp_path / "replay.csv").read_text().count("still breaks") == 3
    assert 'failures="2"' in (tmp_path / "replay.xml").read_text()
    assert run_main(main, "replay", run.path, *SAME, *outputs) == 0
    assert run_main(main, "transfer", run.path, *SAME) == 0 and "100.0%" in capsys.readouterr().out


def test_a_row_is_fixed_only_when_all_its_findings_are():
    run = quick_attack(GOOD[:1] + DULL)
    typo = {"kind": "typos", "adversarial": ["A godo film, number 0."]}
    run.folder.rewrite(lambda row: row | {"findings": [*row["findings"], *(each | typo for each in row["findings"])]})
    result = semdom.replay(run, after(fine="good"))
    assert result["rate"] == 1 and {kind: rate["hits"] for kind, rate in result["by_kind"].items()} == {
        "typos": 1,
        "wording": 0,
    }


def test_a_mended_model_passes():
    assert semdom.replay(quick_attack(GOOD + DULL), after(fine="good"), fail_above=0)["counts"]["fixed"] == 6


@pytest.mark.parametrize(
    "victim, cause",
    [
        (lambda texts: after(fine="good")([text if "0" in text else "dull" for text in texts]), "Only 1 of 6"),
        (lambda texts: [{"positive": 0.7, "negative": 0.3}] * len(texts), "never changed"),
        (
            lambda texts: [{"positive": 0.6 + len(text) / 500, "negative": 0.4 - len(text) / 500} for text in texts],
            "never",
        ),
        (
            lambda texts: ["no comment" if "fine" in text else top_label(*lexicon_victim([text])) for text in texts],
            "usable",
        ),
    ],
    ids=["originals now wrong", "constant", "stuck on one class", "answers that are no class"],
)
def test_a_replay_that_tested_too_little_does_not_pass(victim, cause):
    with pytest.raises(semdom.TooLittleTested, match=cause):
        semdom.replay(quick_attack(GOOD + DULL), victim, fail_above=0.5)


def test_nothing_to_replay_does_not_pass():
    assert "no findings" in run_main(main, "replay", quick_attack(DULL).path, *SAME, "--fail-above", 0.5)


def test_noise_does_not_keep_a_finding_alive():
    dice = random.Random(0)

    def noisy(texts):
        labels = map(top_label, after(fine="good")(texts))
        return ["negative" if dice.random() < 0.15 else label for label in labels]

    rows = [{"text": f"A good film, number {number}.", "label": "positive"} for number in range(60)]
    assert semdom.replay(quick_attack(rows + DULL), noisy)["counts"]["still breaks"] <= 1


def test_the_runs_labels_are_remembered():
    assert semdom.replay(quick_attack(victim=numbered, labels="positive,negative"), numbered)["rate"] == 1


def test_the_runs_target_is_remembered():
    def three(fine):
        other = {"positive": 0.1, "negative": 0.1, "neutral": 0.1}
        pick = lambda text: "positive" if "good" in text else fine if "fine" in text else "negative"  # noqa: E731
        return lambda texts: [other | {pick(text): 0.8} for text in texts]

    run = quick_attack(GOOD, victim=three("neutral"), target="neutral")
    assert [semdom.replay(run, three(answer))["rate"] for answer in ("neutral", "negative")] == [1, 0]


def test_the_runs_threshold_is_remembered():
    def victim(texts):
        chances = [0.95 if "good" in text else 0.1 if "dull" in text else 0.7 for text in texts]
        return [{"positive": chance, "negative": 1 - chance} for chance in chances]

    run = quick_attack(GOOD + DULL, victim=victim, threshold="positive=0.9")
    assert semdom.replay(run, victim)["rate"] == 1 and semdom.replay(run, victim, threshold="positive=0.5")["rate"] == 0


def test_rows_of_one_class_replay_on_a_model_that_gives_only_labels():
    assert semdom.replay(quick_attack(GOOD), lambda texts: list(map(top_label, lexicon_victim(texts))))["rate"] == 1


def test_several_labels_replay():
    run = quick_attack(TAGGED, victim=tagger("good"), threshold=0.5)
    assert [semdom.replay(run, tagger(praise))["rate"] for praise in ("good", "good|fine|decent")] == [1, 0]


def test_marked_findings_are_not_replayed():
    run = quick_attack()
    mark = {"original": ["A good film."], "adversarial": ["A fine film."]}
    (run.path / "marks.json").write_text(json.dumps({"not_a_bug": [mark]}))
    assert [row["id"] for row in semdom.replay(run, lexicon_victim)["rows"]] == [1, 2]


@pytest.mark.parametrize("command", [["replay", *SAME, "--out"], ["replay", *SAME, "--junit"], ["compare", "--out"]])
def test_no_output_replaces_the_data_or_the_results(tmp_path, command):
    (tmp_path / "data.json").write_text(json.dumps(ROWS))
    run = quick_attack(tmp_path / "data.json")
    for path in (tmp_path / "data.json", run.folder.results, run.folder.report):
        before = path.read_bytes()
        assert "did not write it" in run_main(main, command[0], run.path, *command[1:], path)
        assert path.read_bytes() == before
