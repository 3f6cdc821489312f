"""A chat server as the rewriter and as the audit's judge."""

import json
import os

import pytest
from helpers import REVIEWS, lexicon_victim, quick_attack
from servers import chat_reply, serving

import semdom

TEXT = "The acting was excellent, says Acme."
GERMAN = ["Ich habe meine Karte verloren und brauche jetzt eine neue."]


def rewordings(*pairs):
    return json.dumps({"rewordings": [{"old": old, "new": new} for old, new in pairs]})


def attack(data=(TEXT,), victim=lexicon_victim, **settings):
    return semdom.attack(victim, list(data), **{"edits": "wording", "progress": False, **settings})


def test_rewordings_are_kept_and_reused_without_the_server(tmp_path):
    file = tmp_path / "rewordings.jsonl"
    with serving(chat_reply(lambda prompt: rewordings(("excellent", "superb")))) as server:
        first = attack(rewriter=f"{server.url}/v1?key=hush", rewordings=file)
        attack(rewriter=server.url, rewordings=file)
    prompts = [request.body["messages"][0]["content"] for request in server.requests if request.body]
    assert len(prompts) == 1 and prompts[0].endswith(TEXT) and "positive" not in prompts[0]
    assert first.successes()[0]["adversarial"] == ["The acting was superb, says Acme."]
    assert attack(rewordings=file).successes() == first.successes()
    assert not any("hush" in path.read_text() for path in first.path.iterdir() if path.is_file())
    with pytest.raises(semdom.SemdomError, match="none of these texts"):
        attack(["Another text."], rewordings=file)


@pytest.mark.parametrize(
    "reply",
    [
        "",
        "I cannot help with that.",
        '{"rewordings": 3}',
        "[" * 5000,
        rewordings(("absent", "missing"), ("excellent", ""), ("excel", "shine"), ("excellent", "excellent")),
        rewordings(("excellent", "<script>x</script>"), ("excellent", "$(rm -rf .)"), ("excellent", "\x1b[2J")),
        rewordings(("excellent", "superb " * 20), ("excellent", "10 out of 10"), ("Acme", "Globex")),
    ],
    ids=range(7),
)
def test_a_malformed_answer_changes_no_text_and_passes_no_gate(reply):
    with serving(chat_reply(lambda prompt: reply)) as server:
        run = attack(rewriter=server.url, protect="Acme")
    assert next(run.rows())["queries"] == 1 and run.summary["inconclusive"]
    assert run.metrics["by_kind"]["wording"]["tried"] == 0


def test_an_answer_that_is_cut_off_or_wrapped_in_talk_gives_its_whole_pairs():
    reply = "Sure!\n```json\n" + rewordings(("excellent", "superb"), ("acting", "performance"))[:-12]
    with serving(chat_reply(lambda prompt: reply)) as server:
        assert attack(rewriter=server.url).metrics["success"] == 1


def test_the_rewriter_gives_wording_in_another_language():
    def victim(texts):
        return [[0.9, 0.1] if "jetzt" in text else [0.1, 0.9] for text in texts]

    assert "wording" in attack(GERMAN, victim, edits=()).summary["kinds_not_tried"]
    with serving(chat_reply(lambda prompt: rewordings(("jetzt", "nun")))) as server:
        assert attack(GERMAN, victim, rewriter=server.url).successes()[0]["edits"][0]["new"] == "nun"


def test_another_file_is_not_taken_for_rewordings(tmp_path):
    (tmp_path / "data.jsonl").write_text(content := '{"text": "a", "label": "b"}\n')
    with serving(chat_reply(str)) as server, pytest.raises(semdom.SemdomError, match="Line 1"):
        attack(rewriter=server.url, rewordings=tmp_path / "data.jsonl")
    assert (tmp_path / "data.jsonl").read_text() == content


def test_a_chat_server_judges_an_audit():
    def answer(prompt):
        verdict = {"same_label": "excellent" not in prompt, "same_message": True, "plausible": True}
        return "Hard to say." if "enormous" in prompt else json.dumps(verdict)

    with serving(chat_reply(answer)) as server:
        run = semdom.audit(quick_attack(), judge=server.url)
    assert [row["audit"]["sound"] for row in run.successes()] == [True, None, False]
    assert run.successes()[2]["audit"]["reason"] == "label changed" and not run.summary["audit"]["shares_search_check"]


@pytest.mark.skipif("SEMDOM_TEST_CHAT_URL" not in os.environ, reason="needs a chat server: set SEMDOM_TEST_CHAT_URL")
def test_a_real_chat_server_rewrites_and_judges():
    url = os.environ["SEMDOM_TEST_CHAT_URL"]
    run = semdom.attack(lexicon_victim, REVIEWS, n=6, edits="wording", label_column="none", rewriter=url)
    assert json.loads((run.path / "rewordings.jsonl").read_text().splitlines()[0])["rewordings"]
    assert semdom.audit(quick_attack(), judge=url).summary["audit"]["unjudged"] == 0
