"""A victim behind HTTP, when the server is slow, down, choosy or talkative."""

import logging
import os
import pickle
import signal
import threading
import time

import httpx
import pytest
from helpers import ROWS, lexicon_victim, quick_attack
from servers import Reply, serving

from semdom import Endpoint, SemdomError
from semdom.errors import VictimUnavailable
from semdom.victims.http import client

TOKEN = "s3cret-t0ken"
GOOD = [("good",)]


def answer(request):
    return {"predictions": lexicon_victim(request.body["inputs"])}


def unless(word, reply):
    return lambda request: reply if any(word in text for text in request.body["inputs"]) else answer(request)


def scores(answers):
    return [answer.scores for answer in answers]


def all_text(folder):
    return "".join(path.read_text() for path in folder.rglob("*") if path.is_file())


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setattr(client, "_FIRST_PAUSE", 0.005)
    with serving(answer) as running:
        yield running


def test_an_endpoint_gives_the_same_rows_as_the_function(server):
    assert list(quick_attack(victim=server.url).rows()) == list(quick_attack().rows())


def test_an_endpoint_can_go_to_another_process(server):
    endpoint = Endpoint(server.url)
    assert endpoint(GOOD) == pickle.loads(pickle.dumps(endpoint))(GOOD)


def test_batches_concurrency_and_rate_are_bounded(server):
    active, peaks = [], []

    def slow(request):
        active.append(1)
        peaks.append(len(active))
        time.sleep(0.05)
        active.pop()
        return answer(request)

    server.reply, texts = slow, ["good " * count for count in range(23)]
    answers = Endpoint(server.url, batch_size=2, concurrency=3)([(text,) for text in texts])
    assert scores(answers) == lexicon_victim(texts) and len(server.requests) == 12 and max(peaks) <= 3
    started = time.monotonic()
    Endpoint(server.url, batch_size=1, rate=10)(GOOD * 5)
    assert server.requests[-1].at - started >= 0.4


def test_retry_after_is_honoured_up_to_a_limit(server):
    server.reply = lambda request: answer(request) if server.requests[1:] else Reply(429, {}, {"Retry-After": "0.5"})
    assert scores(Endpoint(server.url)(GOOD)) == lexicon_victim(["good"])
    assert server.requests[1].at - server.requests[0].at >= 0.5
    server.reply = lambda request: Reply(429, {"error": "daily quota"}, {"Retry-After": "3600"})
    with pytest.raises(VictimUnavailable, match="daily quota; retry after 3600 s"):
        Endpoint(server.url)(GOOD)


def test_nothing_is_sent_after_ctrl_c(server):
    def busy(request):
        if len(server.requests) == 1:
            threading.Timer(0.1, signal.pthread_kill, [threading.main_thread().ident, signal.SIGINT]).start()
        return Reply(429, {}, {"Retry-After": "1"})

    server.reply, before = busy, signal.signal(signal.SIGINT, signal.default_int_handler)
    with pytest.raises(KeyboardInterrupt):
        Endpoint(server.url)(GOOD * 100)
    signal.signal(signal.SIGINT, before)
    time.sleep(1.2)
    assert len(server.requests) == 1


@pytest.mark.parametrize("reply", [lambda _: time.sleep(1), lambda request: Reply(200, answer(request), drip=0.03)])
def test_a_silent_or_dripping_server_times_out(server, reply):
    server.reply = reply
    with pytest.raises(VictimUnavailable, match="time-out of 0.2 s"):
        Endpoint(server.url, timeout=0.2, retries=0)(GOOD)


@pytest.mark.parametrize("status", [413, 400, 422])
def test_batches_shrink_to_what_the_server_takes(server, status):
    server.reply = lambda request: Reply(status) if len(request.body["inputs"]) > 5 else answer(request)
    texts = ["good " * (count % 7) for count in range(200)]
    assert scores(Endpoint(server.url, concurrency=1)([(text,) for text in texts])) == lexicon_victim(texts)
    assert sum(len(request.body["inputs"]) > 5 for request in server.requests) <= 7


def test_a_cold_start_is_waited_out_and_explained(server, monkeypatch, caplog):
    monkeypatch.setattr(client, "_LONGEST_PAUSE", 0.005)
    server.reply = lambda request: answer(request) if server.requests[30:] else Reply(503, {"error": "is loading"})
    assert scores(Endpoint(server.url)(GOOD)) == lexicon_victim(["good"])
    assert caplog.text.count("Waiting up to 600 s") == 1 and "is loading" in caplog.text
    server.reply = lambda request: Reply(503)
    with pytest.raises(VictimUnavailable, match="HTTP 503"):
        Endpoint(server.url, startup=0.2)(GOOD)


@pytest.mark.parametrize(
    ("status", "body"),
    [
        (503, {"code": 503, "message": "no sea here"}),
        (500, b"<html><h1>no sea\nhere</h1>"),
        (424, {"error": "no sea here", "error_type": "backend"}),
        (403, b"no sea here"),
        (400, {"error": {"message": "no sea here"}}),
        (422, {"detail": [{"loc": ["body", "inputs"], "msg": "no sea here"}]}),
    ],
)
def test_one_bad_text_is_one_error_with_the_servers_reason(server, status, body):
    server.reply = unless("sea", Reply(status, body))
    rows = list(quick_attack(victim=server.url).rows())
    assert [row["status"] == "error" for row in rows] == ["sea" in row["text"] for row in ROWS]
    assert f"HTTP {status}" in rows[3]["reason"] and "no sea here" in rows[3]["reason"]


def test_a_server_that_is_busy_now_and_then_blames_no_text(server):
    server.reply = lambda request: Reply(503) if len(server.requests) % 4 == 1 else answer(request)
    assert list(quick_attack(victim=Endpoint(server.url, concurrency=1)).rows()) == list(quick_attack().rows())


def test_a_server_that_refuses_everything_stops_at_once_with_its_reason(server):
    server.reply = lambda request: Reply(422, {"detail": [{"loc": ["body", "texts"], "msg": "Field required"}]})
    with pytest.raises(VictimUnavailable, match="body.texts: Field required.*--http-input-key"):
        quick_attack(victim=server.url)
    assert len(server.requests) == 2


@pytest.mark.parametrize("status", [503, 401, 500])
def test_a_dead_endpoint_stops_the_run_resumably(server, tmp_path, status):
    data, victim = ROWS * 20, Endpoint(server.url, retries=1)

    def dies_in_mid_run(request):
        if any("fine" in text for text in request.body["inputs"]):
            server.reply = lambda request: Reply(status)
            return Reply(status)
        return answer(request)

    server.reply = dies_in_mid_run
    with pytest.raises(SemdomError, match=f"HTTP {status}.*resume"):
        quick_attack(data, tmp_path, victim)
    server.reply = answer
    assert list(quick_attack(data, tmp_path, victim).rows()) == list(quick_attack(data).rows())


@pytest.mark.parametrize("status", [301, 307, 308])
def test_a_redirect_is_followed_once_on_the_same_server(server, status):
    moved = Reply(status, headers={"Location": "/p/"})
    server.reply = lambda request: answer(request) if request.path == "/p/?v=2" else moved
    assert len(Endpoint(f"{server.url}/p?v=2", batch_size=1)(GOOD * 3)) == 3 and len(server.requests) == 4


def test_a_redirect_to_another_server_is_named_and_not_followed(server):
    with serving(answer) as other:
        server.reply = lambda request: Reply(307, headers={"Location": f"{other.url}/p?key=hush"})
        with pytest.raises(VictimUnavailable, match=f"another server, {other.url}/p. If"):
            Endpoint(server.url)(GOOD)
        assert not other.requests


@pytest.mark.parametrize("status", [200, 400])
def test_echoed_secrets_reach_no_file_and_no_log(server, tmp_path, monkeypatch, caplog, status):
    monkeypatch.setenv("SEMDOM_TOKEN", TOKEN)
    caplog.set_level(logging.INFO)

    def echo(request):
        said = f"{request.authorization} hidden-key"
        labels = [said if "sea" in text else "positive" for text in request.body["inputs"]]
        return Reply(status if said in labels else 200, labels)

    server.reply = echo
    quick_attack(out=tmp_path, victim=f"{server.url}/p?key=hidden-key", recipe="semdom", edits=["typos"])
    assert server.requests[0].authorization == f"Bearer {TOKEN}" and server.requests[0].path == "/p?key=hidden-key"
    written = all_text(tmp_path) + caplog.text
    assert "HTTP Request" in written and TOKEN not in written and "hidden-key" not in written


@pytest.mark.parametrize("password", ["hush/hush", "hush#hush", "hush%2Fhush"])
def test_a_password_is_sent_whole_and_stored_nowhere(server, tmp_path, password):
    quick_attack(out=tmp_path, victim=server.url.replace("//", f"//me:{password}@"))
    expected = httpx.BasicAuth("me", password.replace("%2F", "/")).auth_flow(httpx.Request("GET", server.url))
    assert server.requests[0].authorization == next(expected).headers["Authorization"]
    assert "hush" not in all_text(tmp_path)


@pytest.mark.parametrize("url", ["http://me:12/hush@127.0.0.1/", "http://me:hush", "http://"])
def test_an_unclear_url_is_refused_without_being_quoted(url):
    with pytest.raises(SemdomError, match="URL") as caught:
        Endpoint(url)
    assert "hush" not in str(caught.value)


def test_the_key_in_a_functions_own_error_is_not_stored(server, tmp_path):
    server.reply = unless("sea", Reply(400))
    with httpx.Client(trust_env=False) as own:

        def victim(texts):
            return own.post(f"{server.url}?key=hush", json={"inputs": texts}).raise_for_status().json()["predictions"]

        assert quick_attack(out=tmp_path, victim=victim).metrics["error"] == 1
    assert "400 Bad Request" in all_text(tmp_path) and "hush" not in all_text(tmp_path)


def test_local_traffic_goes_to_no_proxy(server):
    with serving(answer) as proxy, pytest.MonkeyPatch.context() as patch:
        for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
            patch.delenv(name)
        patch.setenv("HTTP_PROXY", proxy.url)
        Endpoint(server.url)(GOOD)
        assert server.requests and not proxy.requests


def test_another_model_in_the_url_is_another_victim_but_another_key_is_not(server, tmp_path):
    quick_attack(out=tmp_path, victim=f"{server.url}?model=v1&api_key=old")
    quick_attack(out=tmp_path, victim=f"{server.url}?api_key=new&model=v1")
    with pytest.raises(SemdomError, match="victim"):
        quick_attack(out=tmp_path, victim=f"{server.url}?model=v2&api_key=old")
