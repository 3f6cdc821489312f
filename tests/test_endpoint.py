import json
import pickle
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from helpers import ROWS, lexicon_victim, quick_attack

import semdom
from semdom import Endpoint

TOKEN = "s3cret-t0ken"


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append({"at": time.monotonic(), "body": body, "token": self.headers["Authorization"]})
        status, headers, answer = self.server.reply(body["inputs"])
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(json.dumps(answer).encode())

    def log_message(self, *args):
        pass


def answer(texts):
    return 200, {}, {"predictions": lexicon_victim(texts)}


@pytest.fixture
def server():
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as running:
        running.requests, running.reply, running.url = (
            [],
            answer,
            f"http://127.0.0.1:{running.server_port}/classify",
        )
        threading.Thread(target=running.serve_forever, args=(0.01,), daemon=True).start()
        yield running
        running.shutdown()


def test_an_endpoint_gives_the_same_rows_as_the_function(server):
    assert list(quick_attack(victim=server.url).rows()) == list(quick_attack().rows())


def test_an_endpoint_can_go_to_another_process(server):
    assert pickle.loads(pickle.dumps(Endpoint(server.url)))([("good",)]) == lexicon_victim(["good"])


def test_the_hugging_face_shape(server):
    server.reply = lambda texts: (
        200,
        {},
        [[{"label": "B", "score": 0.8}, {"label": "A", "score": 0.2}]] * len(texts),
    )
    assert Endpoint(server.url, shape="huggingface")([("one", "two")]) == [{"b": 0.8, "a": 0.2}]
    assert server.requests[0]["body"]["inputs"] == [{"text": "one", "text_pair": "two"}]


def test_secrets_reach_no_file(server, tmp_path, monkeypatch):
    monkeypatch.setenv("SEMDOM_TOKEN", TOKEN)
    server.reply = lambda texts: (
        (200, {}, [[TOKEN, TOKEN]] * len(texts)) if any("sea" in t for t in texts) else answer(texts)
    )
    run = quick_attack(out=tmp_path, victim=f"{server.url}?key=hidden-key")
    assert run.metrics["error"] == 1 and server.requests[0]["token"] == f"Bearer {TOKEN}"
    written = "".join(path.read_text() for path in tmp_path.rglob("*") if path.is_file())
    assert TOKEN not in written and "hidden-key" not in written


def test_batches_concurrency_and_rate_are_bounded(server):
    active, peaks = [], []

    def slow(texts):
        active.append(1)
        peaks.append(len(active))
        time.sleep(0.05)
        active.pop()
        return answer(texts)

    server.reply = slow
    assert len(Endpoint(server.url, batch_size=2, concurrency=3)([("a",)] * 23)) == 23
    assert len(server.requests) == 12 and max(peaks) <= 3
    started = time.monotonic()
    Endpoint(server.url, batch_size=1, rate=10)([("a",)] * 5)
    assert server.requests[-1]["at"] - started >= 0.4


def test_retry_after_is_honoured(server):
    server.reply = lambda texts: answer(texts) if len(server.requests) > 1 else (429, {"Retry-After": "1"}, {})
    assert Endpoint(server.url)([("good",)]) == lexicon_victim(["good"])
    assert server.requests[1]["at"] - server.requests[0]["at"] >= 1


def test_a_silent_server_times_out(server):
    server.reply = lambda texts: time.sleep(0.3) or answer(texts)
    with pytest.raises(semdom.SemdomError, match="ReadTimeout"):
        Endpoint(server.url, timeout=0.05, retries=0)([("good",)])


@pytest.mark.parametrize("status", [503, 401, 500])
def test_a_dead_endpoint_stops_the_run_resumably(server, tmp_path, status):
    data, victim = ROWS * 100, Endpoint(server.url, retries=0, batch_size=1000)
    server.reply = lambda texts: answer(texts) if len(server.requests) < 5 else (status, {}, {})
    with pytest.raises(semdom.SemdomError, match=f"HTTP {status}.*resume"):
        quick_attack(data, tmp_path, victim)
    server.reply = answer
    assert list(quick_attack(data, tmp_path, victim).rows()) == list(quick_attack(data).rows())
