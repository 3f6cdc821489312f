"""What is downloaded on first use stays where an offline node finds it, or says why it could not be had."""

import os
import sys
from types import SimpleNamespace
from unittest import mock

import pytest

import semdom
from semdom.files import cache_folder
from semdom.models.encoder import load_encoder
from semdom.text import wordnet


def test_the_universal_sentence_encoder_is_kept_in_our_cache():
    hub = SimpleNamespace(load=lambda handle: os.environ["TFHUB_CACHE_DIR"])
    with mock.patch.dict(sys.modules, tensorflow=mock.Mock(), tensorflow_hub=hub), mock.patch.dict(os.environ):
        os.environ.pop("TFHUB_CACHE_DIR", None)
        assert load_encoder("use").model == str(cache_folder() / "tfhub")


def test_nltks_own_remedy_is_shown(monkeypatch):
    def refuse(*arguments, **options):
        raise PermissionError("refusing a proxied fetch; opt in via NLTK_ALLOW_PROXIED_URLOPEN=1")

    monkeypatch.setattr(wordnet, "_installed", lambda: None)
    monkeypatch.setattr("nltk.downloader.urlopen", refuse)
    with pytest.raises(semdom.SemdomError, match="apt-get install.*NLTK_ALLOW_PROXIED_URLOPEN=1"):
        wordnet.load_wordnet.__wrapped__()
