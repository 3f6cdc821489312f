"""A server on loopback whose replies a test chooses."""

import json
import threading
import time
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any, NamedTuple


class Request(NamedTuple):
    path: str
    body: Any
    authorization: str | None
    at: float


class Reply(NamedTuple):
    status: int
    body: Any = None
    headers: dict | None = None
    # Seconds between the bytes of the body.
    drip: float = 0


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        sent = self.rfile.read(int(self.headers["Content-Length"] or 0))
        request = Request(self.path, json.loads(sent or "null"), self.headers["Authorization"], time.monotonic())
        self.server.requests.append(request)
        reply = self.server.reply(request)
        reply = reply if isinstance(reply, Reply) else Reply(200, reply)
        content = reply.body if isinstance(reply.body, bytes) else json.dumps(reply.body).encode()
        with suppress(ConnectionError):
            self.send_response(reply.status)
            for name, value in (reply.headers or {}).items():
                self.send_header(name, value)
            self.end_headers()
            for piece in [bytes([byte]) for byte in content] if reply.drip else [content]:
                self.wfile.write(piece)
                time.sleep(reply.drip)

    do_GET = do_POST

    def log_message(self, *args):
        pass


@contextmanager
def serving(reply):
    """`reply` takes a Request, and returns a Reply or the JSON of a successful one. `server.reply` can be changed."""
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.requests, server.reply, server.url = [], reply, f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()


def chat_reply(answer, models=("tiny",)):
    """OpenAI's protocol around a function from a prompt to a text, a whole choice or a Reply."""

    def reply(request):
        path = request.path.partition("?")[0]
        if path == "/v1/models":
            return {"object": "list", "data": [{"id": name} for name in models]}
        if path != "/v1/chat/completions":
            return Reply(404)
        said = answer(request.body["messages"][-1]["content"])
        choice = {"message": {"role": "assistant", "content": said}} if isinstance(said, str) else said
        return said if isinstance(said, Reply) else {"choices": [choice]}

    return reply
