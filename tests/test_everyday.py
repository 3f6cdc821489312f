"""The default recipe: its search on victims that can be worked out by hand, and then on real models."""

import json
import math
import random
import re
import subprocess
import sys

import pytest
from helpers import REVIEWS, ROWS, child_environment, lexicon_victim, run_main, top_label

import semdom
from semdom.attacks.everyday.search import STALLED
from semdom.cli.main import main
from semdom.edits.wording.model import CARD, WordingModel

NO_MODEL = "typos,surface,framing"
SST2 = "distilbert/distilbert-base-uncased-finetuned-sst-2-english"
FILLER = " ".join(f"Then scene {number} shows another long walk through the town." for number in range(90))


def attack(victim, data, **settings):
    return semdom.attack(victim, data, **{"edits": NO_MODEL, "progress": False, **settings})


def labels_only(victim):
    return lambda texts: list(map(top_label, victim(texts)))


def brittle(texts):
    """Each kind of edit has its own way to break it."""

    def score(text):
        return 0.9 if re.match(r"(?i)how do i top up", text) and "purchase" not in text and " buy " in text else 0.2

    return [{"top_up": score(text), "other": 1 - score(text)} for text in texts]


def test_a_row_keeps_a_finding_of_each_kind_and_the_most_natural_leads():
    run = attack(brittle, ["How do I top up and buy things?"], edits=())
    (row,) = run.rows()
    assert {finding["kind"] for finding in row["findings"]} == {"typos", "surface", "framing", "wording"}
    assert all(len(finding["edits"]) == 1 for finding in row["findings"])
    best = max(row["findings"], key=lambda finding: finding["naturalness"])
    assert (row["adversarial"], row["edits"]) == (best["adversarial"], best["edits"])
    assert {kind: rates["rate"] for kind, rates in run.metrics["by_kind"].items()} == dict.fromkeys(row["kinds"], 1)


@pytest.mark.parametrize("victim", [lexicon_victim, labels_only(lexicon_victim)])
def test_two_typos_are_found_where_one_is_not_enough(victim):
    (row,) = attack(
        victim,
        ["Everybody thought that this good story was beautiful throughout."],
        edits="typos",
        labels="negative,positive",
    ).rows()
    assert [edit["old"] for edit in row["edits"]] == ["good", "beautiful"]


def test_a_short_text_gets_one_typo_and_a_limit_holds():
    assert attack(lexicon_victim, ["good and beautiful"], edits="typos").metrics["success"] == 0
    text = "Everybody thought that this good story was beautiful throughout."
    assert attack(lexicon_victim, [text], max_edits=1).metrics["success"] == 0


def test_kinds_are_mixed_only_where_none_is_enough_alone():
    def victim(texts):
        doubts = (0.3 * ("lovely" not in text.lower()) + 0.3 * (not text.lower().startswith("the")) for text in texts)
        return [{"yes": 1 - doubt, "no": doubt} for doubt in doubts]

    (row,) = attack(victim, ["The end was lovely."], protect="The end", edits="typos,framing").rows()
    assert [(finding["kind"], len(finding["edits"])) for finding in row["findings"]] == [("mixed", 2)]


def test_the_verdict_at_the_end_of_900_words_is_found():
    (row,) = attack(lexicon_victim, [f"{FILLER} It is good."], edits="typos").rows()
    assert [edit["old"] for edit in row["edits"]] == ["good"] and row["queries"] < 40


def test_a_search_that_gets_no_closer_stops_and_says_so():
    def victim(texts):
        return [{"yes": 0.9 - len(text) % 7 / 1e4, "no": 0.1 + len(text) % 7 / 1e4} for text in texts]

    (row,) = attack(labels_only(victim), [FILLER], edits="typos", budget=300, labels="yes,no").rows()
    assert (row["reason"], row["confidence_before"], row["confidence_after"]) == (STALLED, None, None)
    (row,) = attack(victim, [FILLER], edits="typos", budget=300).rows()
    assert row["reason"] == STALLED and row["queries"] < 150


@pytest.mark.parametrize(
    "text", ["a good film " + "!?" * 24990, "good " + "a" * 49990, "a." * 25000, "good <b>x</b> " * 3500], ids=range(4)
)
def test_an_awkward_text_gets_a_result(text):
    (row,) = attack(lexicon_victim, [text], edits=(), budget=20).rows()
    assert row["status"] in ("success", "failed") and row["queries"] <= 20


def test_a_kind_of_ones_own(tmp_path):
    (tmp_path / "mine.py").write_text("def leet(text):\n    yield text.replace('o', '0')\n")
    run = attack(lexicon_victim, ["A good story."], edits=f"typos,{tmp_path}/mine.py:leet")
    found = {finding["kind"]: finding["adversarial"] for finding in run.successes()[0]["findings"]}
    assert found["leet"] == ["A g00d st0ry."] and run.metrics["by_kind"]["leet"]["rate"] == 1
    with pytest.raises(semdom.SemdomError, match="no edits 'typo'"):
        attack(lexicon_victim, ROWS, edits="typo")


def test_a_rule_is_tried_on_every_row_that_it_applies_to():
    asked = []

    def victim(texts):
        asked.extend(texts)
        return [
            {"yes": 0.2, "no": 0.8} if "topup" in text and "late" in text else {"yes": 0.8, "no": 0.2} for text in texts
        ]

    texts = [f"My top up number {number} is {'late' if number % 4 else 'here'}" for number in range(20)]
    run = attack(victim, [*texts, "Nothing of the sort"], edits="surface")
    (rule,) = run.summary["rules"]
    assert (rule["text"], rule["hits"], rule["rows"]) == ("'top up' written 'topup'", 15, 20)
    outside = run.summary["rule_queries"] + run.summary["checks"]["texts"]
    assert len(asked) == sum(row["queries"] for row in run.rows()) + outside
    assert not attack(victim, texts, edits="surface", rule_queries=19).summary["rules"]


def test_the_rate_of_a_random_edit_is_below_the_searched_one():
    texts = [f"Number {number} of these lengthy summer pictures looked beautiful" for number in range(60)]
    rates = attack(lexicon_victim, texts, edits="typos").metrics["by_kind"]["typos"]
    assert rates["rate"] == 1 and rates["random"]["rows"] == 60 and 0 < rates["random"]["rate"] < 0.35


def test_without_wording_no_model_is_loaded():
    code = (
        "import sys, semdom; semdom.attack(lambda texts: [[0.4, 0.6]] * len(texts), ['a good film'],"
        f"edits='{NO_MODEL}'); assert not {{'torch', 'transformers', 'nltk'}} & set(sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", code], env=child_environment(), check=False).returncode == 0


def test_one_sentence(tmp_path, capsys):
    trial = semdom.try_text(lexicon_victim, "A good film.", edits="typos")
    assert trial.findings[0]["edits"][0]["old"] == "good" and "typos" in repr(trial) and "negative" in repr(trial)
    victim = f"{__file__}:lexicon_victim"
    assert run_main(main, "try", "--victim", victim, "--edits", NO_MODEL, "A bad film.", "--label", "negative") == 0
    assert "Nothing broke it" in capsys.readouterr().out


def test_a_model_stays_loaded_between_sentences(tiny, monkeypatch):
    first = semdom.try_text(tiny["sentiment"], "a good film", edits="typos", budget=5)
    monkeypatch.setattr("semdom.api.trial.load_victim", None)
    assert semdom.try_text(tiny["sentiment"], "a good film", edits="typos", budget=5).row == first.row


def test_wording_keeps_to_the_sense_and_leaves_names_numbers_and_negations():
    asked = []

    def victim(texts):
        asked.extend(texts)
        return [{"yes": 0.9, "no": 0.1} if "huge" in text else {"yes": 0.1, "no": 0.9} for text in texts]

    text = "The two teams never beat Bill Baker in 2004, despite a huge effort."
    (row,) = attack(victim, [text], edits="wording").rows()
    new = row["edits"][-1]["new"].split()[-1]
    assert new in "enormous massive tremendous immense gigantic colossal big great major".split()
    attempts = [each for each in asked if each.startswith("The two")]
    assert len(asked) - len(attempts) <= 32 and all("Bill Baker" in each and "2004" in each for each in attempts)
    assert not any("couple" in each or "pair" in each for each in asked)


@pytest.mark.parametrize(
    ("labels", "is_reported"), [(("same", "different"), True), (("entailment", "contradiction"), False)]
)
def test_inference_needs_a_surer_rewording(monkeypatch, labels, is_reported):
    def victim(pairs):
        scores = [0.1 if "enormous" in second else 0.9 for _, second in pairs]
        return [{labels[0]: score, labels[1]: 1 - score} for score in scores]

    monkeypatch.setattr(WordingModel, "judge", lambda self, items: [0.9] * len(items))
    data = [{"premise": "The dog is very big.", "hypothesis": "It is huge.", "label": labels[0]}]
    (row,) = attack(victim, data, edits="surface,wording", rule_queries=0).rows()
    assert (row["status"] == "success") == is_reported


def test_a_doubtful_rewording_gives_way_to_a_more_natural_one(monkeypatch):
    judged = []

    def judge(self, items):
        judged.extend(change.new for _, change in items)
        return [0.85 if change.new == judged[0] else 0.99 for _, change in items]

    def victim(texts):
        return [{"yes": 0.9, "no": 0.1} if "huge" in text else {"yes": 0.1, "no": 0.9} for text in texts]

    monkeypatch.setattr(WordingModel, "judge", judge)
    (row,) = attack(victim, ["It is huge."], edits="wording", rule_queries=0).rows()
    assert row["findings"][0]["naturalness"] == 0.99 and row["edits"][-1]["new"] != judged[0]


def test_beside_other_kinds_only_the_surer_rewordings_are_findings(monkeypatch):
    monkeypatch.setattr(WordingModel, "judge", lambda self, items: [0.8] * len(items))
    for edits, found in (("wording", 1), ("surface,wording", 0)):
        run = attack(lexicon_victim, ["It was an excellent film."], edits=edits)
        assert run.metrics["by_kind"]["wording"]["hits"] == found


@pytest.mark.parametrize("family", ["bert", "roberta"])
def test_any_masked_language_model_can_suggest(tiny, family):
    run = attack(lexicon_victim, ["It was an excellent film."], edits="wording", checkpoint=tiny[family])
    assert run.metrics["success"] == 1 and run.summary["models"]["proposer"]["source"] == tiny[family]


@pytest.mark.parametrize(
    ("key", "change", "message"), [("files", {}, "its card"), ("base", {"signature": 1}, "revision")]
)
def test_the_wording_models_card_is_checked(tmp_path, key, change, message):
    card = json.loads(CARD.read_text())
    (tmp_path / "card.json").write_text(json.dumps(card | {key: change and card[key] | change}))
    with pytest.raises(semdom.SemdomError, match=message):
        WordingModel(tmp_path / "card.json")
    assert sum(path.stat().st_size for path in CARD.parent.iterdir()) < 25e6


def test_every_finding_on_a_real_model_fools_its_own_pipeline():
    import transformers

    findings = [(row, each) for row in attack(SST2, REVIEWS, n=12, edits=()).successes() for each in row["findings"]]
    answers = transformers.pipeline("text-classification", SST2, device="cpu")(
        [each["adversarial"][0] for _, each in findings]
    )
    assert len(findings) >= 4
    assert all(answer["label"].lower() != row["label"] for (row, _), answer in zip(findings, answers, strict=True))


@pytest.mark.parametrize(("seed", "budget"), [(0, 7), (1, 30), (2, 75), (3, 200)])
def test_on_erratic_victims_findings_are_true_few_and_within_the_budget(seed, budget):
    def victim(texts):
        logits = (6 + 1.5 * random.Random(f"{seed}{text}").gauss() - len(text) % (seed + 3) for text in texts)
        return [{"yes": 1 / (1 + math.exp(-logit)), "no": 1 / (1 + math.exp(logit))} for logit in logits]

    run = attack(victim, REVIEWS, label_column="none", budget=budget)
    assert run.metrics["attacked"] == 40 and all(row["queries"] <= budget for row in run.rows())
    for row in run.successes():
        for finding in row["findings"]:
            assert top_label(victim(finding["adversarial"])[0]) != row["label"] and len(finding["edits"]) <= 3
