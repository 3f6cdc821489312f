import pytest
from servers import Reply, chat_reply, serving

from semdom.errors import VictimUnavailable
from semdom.victims.http.chat import Chat

SCHEMA = {"type": "object"}


@pytest.fixture
def server():
    with serving(chat_reply(str.upper)) as running:
        yield running


@pytest.mark.parametrize("path", ["", "/", "/v1", "/v1/", "/v1/chat/completions", "/v1?api-version=1"])
def test_any_form_of_the_url_finds_the_model_and_the_completions(server, path):
    assert Chat(server.url + path).complete(["a", "b"], max_tokens=5) == ["A", "B"]
    body = server.requests[-1].body
    assert (body["model"], body["temperature"], body["max_tokens"]) == ("tiny", 0, 5)


def test_one_of_several_models_must_be_named(server):
    server.reply = chat_reply(str.upper, models=["small", "large"])
    with pytest.raises(VictimUnavailable, match="name one: small, large"):
        Chat(server.url).complete(["a"], max_tokens=5)
    assert Chat(server.url, "large").complete(["a"], max_tokens=5) == ["A"]


def test_a_malformed_answer_or_a_refused_prompt_gives_an_empty_text(server):
    odd = {"null": {"message": {"content": None}}, "bare": Reply(200, []), "long": Reply(400), "crash": Reply(500)}
    server.reply = chat_reply(lambda prompt: odd.get(prompt, "fine"))
    assert Chat(server.url).complete([*odd, "a"], max_tokens=5) == ["", "", "", "", "fine"]


def test_a_server_that_refuses_every_prompt_stops_with_its_reason(server):
    server.reply = lambda request: Reply(400, {"error": {"message": "no such model"}})
    with pytest.raises(VictimUnavailable, match="no such model"):
        Chat(server.url, "typo").complete(["a"], max_tokens=5)


@pytest.mark.parametrize("status", [400, 422, 500])
def test_a_server_that_refuses_a_schema_is_asked_without_it_from_then_on(server, status):
    usual, chat = server.reply, Chat(server.url, "tiny")
    server.reply = lambda request: Reply(status) if "response_format" in request.body else usual(request)
    assert chat.complete(["a"], max_tokens=5, json_schema=SCHEMA) == ["A"]
    assert server.requests[0].body["response_format"]["json_schema"]["schema"] == SCHEMA
    server.requests.clear()
    assert chat.complete(["b"], max_tokens=5, json_schema=SCHEMA) == ["B"] and len(server.requests) == 1


def test_the_limit_goes_by_the_name_that_the_server_asks_for(server):
    usual, complaint = server.reply, {"error": {"message": "Use 'max_completion_tokens' instead."}}
    server.reply = lambda request: Reply(400, complaint) if "max_tokens" in request.body else usual(request)
    assert Chat(server.url, "tiny").complete(["a", "b"], max_tokens=5) == ["A", "B"]
    assert server.requests[-1].body["max_completion_tokens"] == 5


def test_the_victims_token_does_not_go_to_a_chat_server(server, monkeypatch):
    monkeypatch.setenv("SEMDOM_TOKEN", "for-the-victim")
    monkeypatch.setenv("OTHER", "for-the-chat")
    Chat(server.url, "tiny").complete(["a"], max_tokens=5)
    Chat(server.url, "tiny", token_variable="OTHER").complete(["a"], max_tokens=5)
    assert [request.authorization for request in server.requests] == [None, "Bearer for-the-chat"]
