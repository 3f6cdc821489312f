import time

import pytest

from semdom.errors import SemdomError, first_line
from semdom.secrecy import without_secrets
from semdom.urls import public_url


@pytest.mark.parametrize(
    ("url", "public"),
    [
        ("http://host.example/p?key=hush#hush", "http://host.example/p"),
        ("https://me:hush@host.example:8443/p", "https://host.example:8443/p"),
        ("https://hush@host.example/p", "https://host.example/p"),
        ("http://me:hu/sh@host.example/p?key=hush", "http://host.example/p"),
        ("http://me:hu#sh@host.example/p", "http://host.example/p"),
        ("http://me:hu?s@h@host.example/p", "http://host.example/p"),
        ("http://me:12/34@host.example/p", "http://***"),
        ("http://me:h@u/sh@host.example/p", "http://***"),
        ("http://me:hu/sh@host.example/p?to=a@b&key=hush", "http://***"),
        ("https://host.example/run/@team/model?to=a@b", "https://host.example/run/@team/model"),
        ("http://localhost:8000/model@live", "http://localhost:8000/model@live"),
        ("http://[::1]:8000/model@live", "http://[::1]:8000/model@live"),
    ],
)
def test_a_url_is_shown_without_its_secrets(url, public):
    assert public_url(url) == public
    assert first_line(OSError(f"404 for url '{url}'.\nMore")) == f"OSError: 404 for url '{public}'."
    assert str(SemdomError(f"Cannot read {url}: gone")) == f"Cannot read {public}: gone"


@pytest.mark.parametrize(
    "message",
    [
        "Max retries exceeded with url: /classify?key=hush (Caused by a refusal)",
        "bad headers {'Authorization': 'Bearer hush'}",
        "bad headers {'x-api-key': 'hush-hush'}",
        "Illegal header value b'Bearer hush-hush'",
        "cannot reach postgresql://me:hush@db/reviews",
        "Invalid port: 'hush'",
        "the token from-the-hush-variable has expired",
    ],
)
def test_a_message_is_shown_without_its_secrets(message, monkeypatch):
    monkeypatch.setenv("SEMDOM_TOKEN", "from-the-hush-variable\n")
    shown = first_line(RuntimeError(message))
    assert "hush" not in shown and message[:8] in shown


def test_ordinary_words_are_left_alone(monkeypatch):
    monkeypatch.setenv("SEMDOM_TOKEN", "x")
    message = "Is the bearer token in /tmp/texts? Try good/bad?, or see https://host.example/help."
    assert without_secrets(message) == message


@pytest.mark.parametrize("piece", ["/a", "a://", "'/", "(/", "bearer ", "a://b:c/@"])
def test_a_long_message_takes_linear_time(piece):
    started = time.process_time()
    without_secrets(piece * 50_000)
    assert time.process_time() - started < 2
