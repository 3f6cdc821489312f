"""The shipped wording model: two networks and a table, with the card that says what they need."""

import json
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path

import torch
from safetensors.torch import load_file

from semdom.edits.wording import features
from semdom.edits.wording.features import Inputs
from semdom.edits.wording.network import Head
from semdom.edits.wording.reader import Reader
from semdom.edits.wording.table import FOLDER, TABLE, entry_of, load_table
from semdom.errors import SemdomError
from semdom.files import content_stamp
from semdom.models.proposer import Proposer
from semdom.text.changes import Change
from semdom.text.document import Document
from semdom.text.words import Slot

CARD, WEIGHTS = FOLDER / "card.json", FOLDER / "networks.safetensors"
FEATURES = {
    "proposer": [*features.TABLE_NAMES, *features.SPELLING_NAMES, *features.GUESS_NAMES],
    "check": [*features.TABLE_NAMES, *features.SPELLING_NAMES, *features.CONTEXT_NAMES],
}
# Bounds the memory that the vectors take.
_AT_ONCE = 2048


def base_signature(reader: Reader) -> float:
    """Tells the base model's weights from others, also where its revision is unknown, as in an offline copy."""
    return round(float(reader.runner.model.get_input_embeddings().weight[::97].cpu().double().abs().sum()), 1)


class WordingModel:
    def __init__(self, card_path: Path = CARD) -> None:
        card = json.loads(card_path.read_text(encoding="utf-8"))
        if (
            card["files"] != {path.name: content_stamp(path) for path in (WEIGHTS, TABLE)}
            or card["features"] != FEATURES
        ):
            raise SemdomError(f"The wording model in {FOLDER} does not match its card. Install semdom again.")
        base = card["base"]
        self.reader = Reader(Proposer(base["id"]))
        if abs(base_signature(self.reader) - base["signature"]) > 0.2:
            raise SemdomError(f"The wording model needs revision {base['revision']} of {base['id']}, and has another.")
        self.runner, self.table = self.reader.runner, load_table()
        self.heads = torch.nn.ModuleDict({name: Head(**sizes) for name, sizes in card["networks"].items()})
        self.heads.load_state_dict(load_file(WEIGHTS))
        self.heads.eval()

    @torch.inference_mode()
    def _chances(self, head: str, pairs: Sequence[tuple[str, str]], inputs: Inputs) -> list[float]:
        known = torch.tensor([features.table_features(entry_of(self.table, *pair)) for pair in pairs])
        # Rounded, as the last digits depend on which other edits are in the batch.
        return [
            round(each, 3)
            for each in self.heads[head](torch.cat([known, inputs.numbers], 1), inputs.vectors).sigmoid().tolist()
        ]

    def rank(self, edits: Sequence[tuple[Slot, str]], guesses: Sequence[tuple[float, float]]) -> list[float]:
        """The proposer's estimate that a reader accepts each (slot, substitute)."""
        chances = []
        for start in range(0, len(edits), _AT_ONCE):
            part = slice(start, start + _AT_ONCE)
            inputs = features.proposer_inputs(self.reader, edits[part], guesses[part])
            chances += self._chances("proposer", [(slot.word, new) for slot, new in edits[part]], inputs)
        return chances

    def judge(self, items: Sequence[tuple[Document, Change]]) -> list[float]:
        """The check's, from reading each edited passage."""
        edits, chances = [features.rewording_of(*item) for item in items], list[float]()
        for start in range(0, len(edits), _AT_ONCE):
            part = edits[start : start + _AT_ONCE]
            pairs = [(edit.old.word, edit.new.word) for edit in part]
            chances += self._chances("check", pairs, features.check_inputs(self.reader, part))
        return chances


@lru_cache(maxsize=1)
def wording_model() -> WordingModel:
    """Loaded once in a process."""
    return WordingModel()
