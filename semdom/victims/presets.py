"""The paper's public TextAttack victims, whose configs do not name their labels."""

from semdom.data.presets import INFERENCE, SENTIMENT

_CONTRADICTION_FIRST = ("contradiction", "entailment", "neutral")

VICTIM_PRESETS = {
    "bert-mr": ("textattack/bert-base-uncased-rotten-tomatoes", SENTIMENT),
    "bert-imdb": ("textattack/bert-base-uncased-imdb", SENTIMENT),
    "bert-sst2": ("textattack/bert-base-uncased-SST-2", SENTIMENT),
    "bert-mnli": ("textattack/bert-base-uncased-MNLI", _CONTRADICTION_FIRST),
    "bert-snli": ("textattack/bert-base-uncased-snli", _CONTRADICTION_FIRST),
    "distilbert-mr": ("textattack/distilbert-base-uncased-rotten-tomatoes", SENTIMENT),
    "distilbert-imdb": ("textattack/distilbert-base-uncased-imdb", SENTIMENT),
    "distilbert-sst2": ("textattack/distilbert-base-cased-SST-2", SENTIMENT),
    "distilbert-mnli": ("textattack/distilbert-base-uncased-MNLI", _CONTRADICTION_FIRST),
    "distilbert-snli": ("textattack/distilbert-base-cased-snli", INFERENCE),
}


def resolve_preset(name: str) -> tuple[str, tuple[str, ...] | None]:
    """The Hub id and label order for a preset's name or id; any other name as it is."""
    for preset, (hub_id, labels) in VICTIM_PRESETS.items():
        if name in (preset, hub_id):
            return hub_id, labels
    return name, None
