"""A folder's rows are reused only for the victim and the recipe that made them."""

import json
import pickle
import random
import shutil

import pytest
from helpers import ROOT, ROWS, lexicon_victim, quick_attack, table_recipe, top_label

import semdom
from semdom.attacks.runner import Runner, Shard
from semdom.attacks.settings import AttackSettings
from semdom.report.publish import publish

MODEL = """
import pathlib, pickle
known = pickle.loads(pathlib.Path(__file__).with_name("known.pickle").read_bytes())

def predict(texts):
    return ["positive" if any(word in text for word in known) else "negative" for text in texts]
"""
TOY = [
    {"text": f"A {word} film, part {n}.", "label": label}
    for word, label in [("good", "positive"), ("bad", "negative")]
    for n in range(6)
]


def test_a_model_that_changed_behind_its_script_is_noticed(tmp_path):
    (tmp_path / "model.py").write_text(MODEL)

    def attack(known):
        (tmp_path / "known.pickle").write_bytes(pickle.dumps(known))
        return semdom.attack(
            f"{tmp_path}/model.py:predict", TOY, tmp_path / "run", edits="typos", protect="A,film,part", progress=False
        )

    assert attack(["A g"]).metrics["asr"] == attack(["A g"]).metrics["asr"] == 0
    # The new one answers every original as the old one did.
    with pytest.raises(semdom.SemdomError, match="victim has changed|other settings"):
        attack(["good film"])


def test_reused_rows_are_announced(tmp_path, caplog):
    quick_attack(out=tmp_path)
    assert "Reusing" not in caplog.text
    quick_attack(out=tmp_path)
    assert "Reusing 5 rows" in caplog.text


def test_an_edited_recipe_file_is_refused(tmp_path):
    recipe = tmp_path / "recipe.py"
    recipe.write_text("from helpers import table_recipe\n")
    quick_attack(out=tmp_path / "run", recipe=f"{recipe}:table_recipe")
    recipe.write_text("from helpers import table_recipe\n# changed\n")
    with pytest.raises(semdom.SemdomError, match="recipe_content"):
        quick_attack(out=tmp_path / "run", recipe=f"{recipe}:table_recipe")


def test_an_unfinished_run_of_the_old_default_recipe_gets_no_new_rows(tmp_path):
    folder = shutil.copytree(ROOT / "tests/fixtures/format-1/run", tmp_path / "run")
    settings = json.loads((folder / "settings.json").read_text())
    settings["settings"]["recipe"] = "semdom"
    (folder / "settings.json").write_text(json.dumps(settings))
    (folder / "summary.json").unlink()
    (folder / "results.jsonl").write_text(first := (folder / "results.jsonl").read_text().splitlines(True)[0])
    with pytest.raises(semdom.SemdomError, match="another version of the recipe"):
        quick_attack(out=folder, recipe="semdom")
    assert (folder / "results.jsonl").read_text() == first


def test_rows_that_raised_are_tried_again(tmp_path):
    down = [True]

    def victim(texts):
        if down and any("acting" in text for text in texts):
            raise ConnectionError("outage")
        return lexicon_victim(texts)

    assert quick_attack(out=tmp_path, victim=victim).metrics["error"] == 1
    down.clear()
    assert list(quick_attack(out=tmp_path, victim=victim).rows()) == list(quick_attack().rows())


def test_a_rank_does_not_merge_while_another_still_tries_its_rows_again(tmp_path):
    texts, down = [f"a good film {number}" for number in range(4)], [True]

    def victim(inputs):
        if down and any(text.endswith(("2", "3")) for text in inputs):
            raise ConnectionError("outage")
        return lexicon_victim(inputs)

    def run_rank(rank, watch=lambda rows, *_: rows):
        Runner(victim, texts, tmp_path, AttackSettings(recipe=table_recipe), Shard(rank, 2)).run(watch, publish)

    def overtaken(rows, *_):
        run_rank(0)
        yield from rows

    assert quick_attack(texts, tmp_path, victim).metrics["error"] == 2
    down.clear()
    run_rank(1, overtaken)
    assert list(semdom.Run(tmp_path).rows()) == list(quick_attack(texts).rows())


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("report.html", "<p>mine</p>"),
        ("settings.json", '{"theme": "dark"}'),
        ("settings.json", "[1]"),
        ("results.jsonl", "{}"),
    ],
)
def test_a_users_file_in_the_folder_is_kept(tmp_path, name, content):
    (tmp_path / name).write_text(content)
    with pytest.raises(semdom.SemdomError, match=name):
        quick_attack(out=tmp_path)
    assert (tmp_path / name).read_text() == content


def test_a_report_that_the_user_changed_is_kept(tmp_path):
    report = quick_attack(out=tmp_path).path / "report.html"
    report.write_text("<p>my notes</p>")
    with pytest.raises(semdom.SemdomError, match="has changed since"):
        semdom.audit(tmp_path, judge=lambda items: [True] * len(items))
    assert report.read_text() == "<p>my notes</p>"


@pytest.mark.parametrize("seed", range(3))
def test_chance_flips_of_a_victim_that_ignores_the_text_are_no_findings(seed):
    rng = random.Random(seed)

    def victim(texts):
        return ["negative" if rng.random() < 0.05 else "positive" for _ in texts]

    run = semdom.attack(victim, TOY, edits="typos,surface,framing", progress=False)
    assert run.metrics["attacked"] >= 4 and run.metrics["success"] == 0
    assert all(row["queries"] <= 75 for row in run.rows()) and not run.summary["rules"]


def test_a_real_fault_of_a_noisy_victim_is_still_found():
    rng = random.Random(0)

    def victim(texts):
        return [
            {"positive": (p := each["positive"] + rng.uniform(-0.02, 0.02)), "negative": 1 - p}
            for each in lexicon_victim(texts)
        ]

    run = quick_attack(ROWS[:1], victim=victim)
    (row,) = run.successes()
    assert run.summary["checks"]["noisy"] and row["queries"] > next(quick_attack(ROWS[:1]).rows())["queries"]
    assert top_label(lexicon_victim(row["adversarial"])[0]) == "negative"


def test_a_budget_that_went_on_ranking_tested_nothing():
    run = quick_attack([{"text": "The acting is great and the story is funny.", "label": "positive"}], budget=4)
    assert run.metrics["asr"] == 0 and run.summary["inconclusive"]


def test_many_rows_that_always_raise_do_not_keep_a_run_from_finishing_again(tmp_path):
    def victim(texts):
        if any(text.endswith("0") for text in texts):
            raise ValueError("round number")
        return lexicon_victim(texts)

    texts = [f"a good film {number}" for number in range(600)]
    assert [quick_attack(texts, tmp_path, victim, budget=2).metrics["error"] for _ in range(2)] == [60, 60]


def test_old_runs_of_the_papers_recipe_resume_on_single_texts_but_not_on_pairs(tmp_path, offline):
    def resume_without_a_revision(data, folder):
        quick_attack(data, folder, recipe="paper", **offline)
        (folder / "summary.json").unlink()
        facts = json.loads((folder / "settings.json").read_text())
        del facts["settings"]["revision"]
        (folder / "settings.json").write_text(json.dumps(facts))
        return quick_attack(data, folder, recipe="paper", **offline)

    assert resume_without_a_revision(ROWS[:1], tmp_path / "single").metrics["attacked"] == 1
    pair = {"premise": "They are at the cinema.", "hypothesis": "It is a good film.", "label": "positive"}
    with pytest.raises(semdom.SemdomError, match="another version of the recipe"):
        resume_without_a_revision([pair], tmp_path / "pairs")
