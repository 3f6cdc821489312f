"""The helper models that a recipe may ask for. Only those that it does ask for are loaded."""

from typing import Any, TypeVar

import torch

from semdom.attacks.settings import AttackSettings
from semdom.errors import SemdomError
from semdom.models.encoder import Encoder, TransformerEncoder, load_encoder
from semdom.models.proposer import Proposer
from semdom.models.shortlist import Shortlister
from semdom.text.wordnet import load_wordnet

BERT = "google-bert/bert-base-uncased"
DISTILBERT = "distilbert/distilbert-base-uncased"
T = TypeVar("T")


class Toolkit:
    def __init__(self, settings: AttackSettings, device: torch.device) -> None:
        self.settings, self.device = settings, device
        self.loaded: dict[str, Any] = {}

    def keep(self, role: str, model: T) -> T:
        """Note a model, so that the summary gives its revision and its time."""
        self.loaded[role] = model
        return model

    def proposer(self, default: str = BERT) -> Proposer:
        source = self.settings.checkpoint or default
        return self.loaded.get("proposer") or self.keep("proposer", Proposer(source, self.device))

    def encoder(self) -> Encoder:
        return self.loaded.get("encoder") or self.keep("encoder", load_encoder(self.settings.encoder, self.device))

    def shortlister(self) -> Shortlister:
        load_wordnet()
        encoder = self.encoder()
        if not isinstance(encoder, TransformerEncoder):
            raise SemdomError("This recipe needs a PyTorch model as --encoder.")
        return Shortlister(self.proposer(DISTILBERT), encoder)
