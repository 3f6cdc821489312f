import json
import os

import pytest
import tokenizers
import torch
import transformers
from helpers import CORPUS, REVIEWS

from semdom.attacks.recipes import RECIPES

SIZES = {"hidden_size": 32, "num_hidden_layers": 1, "num_attention_heads": 2, "intermediate_size": 64}
NO_DROPOUT = {"hidden_dropout_prob": 0.0, "attention_probs_dropout_prob": 0.0}


@pytest.fixture(scope="session", autouse=True)
def private_cache(tmp_path_factory):
    os.environ["SEMDOM_CACHE"] = str(tmp_path_factory.mktemp("cache"))


def _texts():
    return [CORPUS.read_text(), REVIEWS.read_text(), "the soup was cold hot warm"]


def _word_pieces():
    words = sorted({word.strip('.,"') for text in _texts() for word in text.lower().replace(",", " ").split()})
    letters = "abcdefghijklmnopqrstuvwxyz"
    tokens = [
        "[PAD]",
        "[UNK]",
        "[CLS]",
        "[SEP]",
        "[MASK]",
        ".",
        ",",
        *letters,
        *(f"##{c}" for c in letters),
        *words,
    ]
    vocabulary = {token: index for index, token in enumerate(dict.fromkeys(tokens))}
    return transformers.BertTokenizer(vocab=vocabulary, model_max_length=128)


def _byte_pairs():
    trained = tokenizers.ByteLevelBPETokenizer()
    trained.train_from_iterator(_texts() * 2, 1500, special_tokens=["<s>", "<pad>", "</s>", "<unk>", "<mask>"])
    model = json.loads(trained.to_str())["model"]
    return transformers.RobertaTokenizer(vocab=model["vocab"], merges=[tuple(pair) for pair in model["merges"]])


@pytest.fixture(scope="session")
def tiny(tmp_path_factory):
    """Folders of small random models, by name."""
    root, pieces, pairs = tmp_path_factory.mktemp("models"), _word_pieces(), _byte_pairs()
    bert = {"vocab_size": len(pieces), "max_position_embeddings": 128, **SIZES}
    named = {"id2label": {0: "NEGATIVE", 1: "POSITIVE"}, "initializer_range": 0.5}
    inference = {"id2label": {0: "contradiction", 1: "entailment", 2: "neutral"}, "initializer_range": 0.5}
    distil = transformers.DistilBertConfig(vocab_size=len(pieces), dim=32, n_layers=1, n_heads=2, hidden_dim=64)
    roberta = transformers.RobertaConfig(vocab_size=len(pairs), max_position_embeddings=130, **SIZES)
    torch.manual_seed(0)
    models = {
        "bert": transformers.BertForMaskedLM(transformers.BertConfig(**bert)),
        "bert-no-dropout": transformers.BertForMaskedLM(transformers.BertConfig(**bert, **NO_DROPOUT)),
        "distilbert": transformers.DistilBertForMaskedLM(distil),
        "roberta": transformers.RobertaForMaskedLM(roberta),
        "sentiment": transformers.BertForSequenceClassification(transformers.BertConfig(**bert, **named)),
        "inference": transformers.BertForSequenceClassification(transformers.BertConfig(**bert, **inference)),
    }
    for name, model in models.items():
        model.save_pretrained(root / name)
        (pairs if name == "roberta" else pieces).save_pretrained(root / name)
    return {name: str(root / name) for name in models}


@pytest.fixture(scope="session")
def offline(tiny, tmp_path_factory):
    """Settings under which the greedy recipes need no download."""
    table = tmp_path_factory.mktemp("table") / "neighbours.jsonl"
    close = {
        "good": ["decent", "nice"],
        "great": ["big", "huge"],
        "bad": ["poor"],
        "dull": ["flat"],
        "funny": ["odd"],
    }
    table.write_text("".join(json.dumps({"word": word, "neighbours": close[word]}) + "\n" for word in close))
    return {"checkpoint": tiny["bert"], "encoder": tiny["bert"], "neighbours": str(table), "progress": False}


@pytest.fixture(params=list(RECIPES))
def every_recipe(request, offline):
    if request.param == "semdom":
        return {"progress": False, "rule_queries": 0}
    return {"recipe": request.param, **offline}
