"""Each mock follows its server's own source, as docs/http.md lists them."""

import pytest
from helpers import ROWS, lexicon_victim, quick_attack, top_label
from servers import Reply, serving

from semdom import Endpoint, SemdomError


def ranked(text):
    entries = [{"score": score, "label": label} for label, score in lexicon_victim([text])[0].items()]
    return sorted(entries, key=lambda entry: -entry["score"])


def tei(request):
    inputs = request.body["inputs"]
    if isinstance(inputs[0], str):
        return ranked(inputs) if len(inputs) <= 2 else Reply(422, b"invalid length 3, expected a string, a pair")
    if len(inputs) > 32:
        return Reply(413, {"error": f"batch size {len(inputs)} > maximum allowed batch size 32"})
    return [ranked(sequence) for sequence in inputs]


def vllm(request):
    data = [
        {"index": index, "label": top_label(scores), "probs": list(scores.values()), "num_classes": 2}
        for index, scores in enumerate(lexicon_victim(request.body["input"]))
    ]
    return {"object": "list", "model": "tiny", "data": data[::-1]}


def moderation(request):
    def result(text):
        scores = {"harassment": 0.3 if "bad" in text else 0.01, "self-harm/intent": 0.6 if "sea" in text else 0.02}
        flags = {name: score > 0.2 for name, score in scores.items()}
        unset = {"illicit": None}
        return {"flagged": any(flags.values()), "categories": flags | unset, "category_scores": scores | unset}

    return {"model": "tiny", "results": [result(text) for text in request.body["input"]]}


def outcomes(run):
    return [(row["status"], row["queries"]) for row in run.rows()]


@pytest.mark.parametrize(("reply", "shape"), [(tei, "tei"), (tei, None), (vllm, "vllm")])
def test_a_stack_gives_the_same_results_as_the_function(reply, shape):
    with serving(reply) as server:
        assert outcomes(quick_attack(victim=Endpoint(server.url, shape))) == outcomes(quick_attack())


@pytest.mark.parametrize("count", [2, 70])
def test_text_embeddings_inference_never_takes_two_texts_for_a_pair(count):
    texts = ["good", "bad"] * (count // 2)
    with serving(tei) as server:
        answers = Endpoint(server.url, batch_size=64)([(text,) for text in texts])
        assert [answer.scores for answer in answers] == lexicon_victim(texts)
        assert Endpoint(server.url, "tei")([("good", "bad")])[0].scores == lexicon_victim(["good bad"])[0]
        assert server.requests[-1].body == {"inputs": [["good", "bad"]], "truncate": True}


def test_a_server_that_only_unwraps_a_lone_text_keeps_the_plain_shape():
    def reply(request):
        texts = request.body["inputs"]
        if not isinstance(texts[0], str):
            return Reply(400)
        return ranked(texts[0]) if len(texts) == 1 else [ranked(text) for text in texts]

    with serving(reply) as server:
        assert outcomes(quick_attack(victim=server.url)) == outcomes(quick_attack())


def test_the_hugging_face_shape():
    with serving(lambda request: [[{"label": "B", "score": 0.8}, {"label": "A", "score": 0.2}]]) as server:
        assert Endpoint(server.url, shape="huggingface")([("one", "two")])[0].scores == {"b": 0.8, "a": 0.2}
        assert server.requests[0].body == {
            "inputs": [{"text": "one", "text_pair": "two"}],
            "parameters": {"top_k": 1000, "truncation": True},
        }


def test_moderation_is_multi_label_and_its_own_flags_decide():
    data = [{"text": "A bad film.", "label": ["harassment"]}, {"text": "The sea.", "label": ["self-harm/intent"]}]
    with serving(moderation) as server:
        run = quick_attack(data, victim=Endpoint(server.url, "moderation", model="tiny"))
        assert [row["status"] for row in run.rows()] == ["success", "failed"]
        assert server.requests[0].body["model"] == "tiny"


@pytest.mark.parametrize("shape", [None, "moderation"])
def test_the_wrong_shape_is_named_as_the_likely_cause(shape):
    with serving(lambda request: {"data": []}) as server, pytest.raises(SemdomError, match="--http-shape"):
        quick_attack(ROWS, victim=Endpoint(server.url, shape))
