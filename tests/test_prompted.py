import math
import os

import pytest
from helpers import REVIEWS, ROWS, lexicon_victim, quick_attack, run_main, top_label
from servers import Reply, chat_reply, serving

import semdom
from semdom import Endpoint, SemdomError
from semdom.cli import attack
from semdom.victims.http.chat import Chat
from semdom.victims.http.logprobs import class_scores

PROMPT = "Review: {text}\nIs this review positive or negative? Answer with one word."
REAL_SERVER = os.environ.get("SEMDOM_TEST_CHAT_URL")


def step(token, rivals):
    listed = [{"token": rival, "logprob": math.log(share)} for rival, share in rivals.items()]
    return {"token": token, "logprob": math.log(rivals[token]), "top_logprobs": listed}


def weighing(prompt):
    (scores,) = lexicon_victim([prompt])
    best, rivals = top_label(scores).title(), {name.title()[:3]: score for name, score in scores.items()}
    return {"message": {"content": f"{best}."}, "logprobs": {"content": [step(best[:3], rivals)]}}


@pytest.fixture
def server():
    with serving(chat_reply(weighing)) as running:
        yield running


def statuses(run):
    return [row["status"] for row in run.rows()]


def test_log_probabilities_give_the_results_of_the_same_scores(server):
    run, direct = quick_attack(victim=Endpoint(server.url, "openai", prompt=PROMPT)), quick_attack()
    assert statuses(run) == statuses(direct) and "success" in statuses(run)
    assert [row["queries"] for row in run.rows()] == [row["queries"] for row in direct.rows()]


def test_answers_off_the_list_are_counted_apart(server):
    known = {row["text"] for row in ROWS}
    server.reply = chat_reply(lambda prompt: weighing(prompt) if prompt in known else "I cannot say: negative?")
    run = quick_attack(victim=Endpoint(server.url, prompt="{text}"))
    assert run.metrics["success"] == 0 and run.metrics["off_list"] > 0


def test_a_server_without_log_probabilities_is_attacked_by_its_labels_from_the_command(server, tmp_path):
    usual = chat_reply(lambda prompt: top_label(lexicon_victim([prompt])[0]).upper())
    server.reply = lambda request: Reply(400) if "logprobs" in (request.body or {}) else usual(request)
    (tmp_path / "prompt.txt").write_text("Answer with one of: {labels}.\n")
    (tmp_path / "data.csv").write_text("text,label\nA beautiful film.,positive\nA dull film.,negative\n")
    flags = ["--victim", server.url, "--http-shape", "openai", "--prompt", tmp_path / "prompt.txt", "--edits", "typos"]
    assert not run_main(attack.main, *flags, "--data", tmp_path / "data.csv", "--out", tmp_path / "run")
    assert statuses(semdom.Run(tmp_path / "run")) == ["success", "failed"]
    assert server.requests[-1].body["messages"][0]["content"].startswith("Answer with one of: negative, positive.\n\n")


def test_braces_in_the_prompt_and_the_text_stay_as_they_are(server):
    Endpoint(server.url, prompt='{"a": 1} {text} | {text_pair}')([("{text_pair} \\1", "{labels}")])
    assert server.requests[-1].body["messages"][0]["content"] == '{"a": 1} {text_pair} \\1 | {labels}'


def test_a_refused_text_is_one_error_and_the_others_are_paid_for_once(server):
    server.reply = chat_reply(lambda prompt: Reply(400, {"error": "filtered"}) if "sea" in prompt else weighing(prompt))
    victim, inputs = Endpoint(server.url, model="tiny", prompt="{text}"), [("good",), ("bad",), ("sea",)]
    with pytest.raises(SemdomError, match="filtered"):
        victim(inputs)
    server.requests.clear()
    assert [answer.chosen for answer in victim(inputs[:2])] == [("positive",), ("negative",)] and not server.requests
    assert statuses(quick_attack(victim=victim)).count("error") == 1


def test_another_prompt_or_model_is_another_victim(server):
    first = Endpoint(server.url, prompt=PROMPT).identity()
    assert first == Endpoint(f"{server.url}/v1", model="tiny", prompt=PROMPT).identity()
    assert first != Endpoint(server.url, prompt=f"{PROMPT}!").identity()
    server.reply = chat_reply(weighing, models=["newer"])
    assert first != Endpoint(server.url, prompt=PROMPT).identity()


def test_the_cost_is_told_in_requests(server):
    assert "up to 1,200 requests" in Endpoint(f"{server.url}?key=hush", prompt=PROMPT, rate=2).cost(1200)


def test_what_cannot_work_is_refused_before_any_request(server, tmp_path):
    (tmp_path / "stray.txt").write_text("Classify {review}")
    for options, remedy in [
        ({"shape": "openai"}, "--prompt FILE"),
        ({"prompt": tmp_path / "missing.txt"}, "UTF-8 file"),
        ({"prompt": tmp_path / "stray.txt"}, "no {text}"),
        ({"prompt": "{text} {text_pair}", "model": "tiny"}, "two texts"),
    ]:
        with pytest.raises(SemdomError, match=remedy):
            quick_attack(victim=Endpoint(server.url, **options))
    with pytest.raises(SemdomError, match="--labels"):
        quick_attack(ROWS[:2], victim=Endpoint(server.url, prompt=PROMPT))
    assert not server.requests


CARDS = ["card", "card_lost", "cash"]


@pytest.mark.parametrize(
    ("steps", "classes", "expected"),
    [
        ([step("No", {"No": 0.4, " no": 0.2, "Y": 0.2, "I": 0.2})], ["no", "yes"], [0.75, 0.25]),
        ([step("**", {"**": 0.5, "yes": 0.5}), step("No", {"No": 1})], ["no", "yes"], [0.5, 0.5]),
        ([step("card", {"card": 0.8, "cash": 0.2}), step("_l", {"_l": 0.75, "": 0.25})], CARDS, [0.2, 0.6, 0.2]),
        ([step("card", {"card": 0.8, "cash": 0.2})], CARDS, [0.8, 0, 0.2]),
        (
            [step("card", {"card": 1}), step("_", {"_": 0.9, ".": 0.1}), step("lost", {"lost": 1})],
            CARDS,
            [0.1, 0.9, 0],
        ),
        ([step("-", {"-": 0.7, "1": 0.3}), step("1", {"1": 1})], ["-1", "1"], [0.7, 0.3]),
        ([{"token": "no", "logprob": 0, "top_logprobs": []}], ["no", "yes"], []),
        (None, ["no", "yes"], []),
    ],
)
def test_tokens_give_their_probability_to_the_classes_that_they_begin(steps, classes, expected):
    assert list(class_scores(steps, classes).values()) == pytest.approx(expected, abs=1e-6)


@pytest.mark.skipif(not REAL_SERVER, reason="SEMDOM_TEST_CHAT_URL names no chat server")
def test_a_real_chat_server(tmp_path):
    run = semdom.attack(Endpoint(REAL_SERVER, prompt=PROMPT), REVIEWS, tmp_path, n=4, budget=6, edits=["typos"])
    assert run.metrics["attacked"] and not run.metrics["error"] and (tmp_path / "report.html").exists()
    schema = {"type": "object", "properties": {"ok": {"type": "boolean"}}, "required": ["ok"]}
    assert (
        '"ok"' in Chat(REAL_SERVER).complete(["Is snow white? Answer in JSON."], max_tokens=20, json_schema=schema)[0]
    )
