"""A victim classifier: a BiLSTM, or a transformer with a classification head."""

import re
from typing import Any

import torch
import transformers
from torch.nn import functional

from semdom.data.examples import label_name
from semdom.errors import SemdomError
from semdom.lightning_modules.base import PlannedModule
from semdom.models.bilstm import BiLSTMClassifier, new_bilstm
from semdom.models.loading import load_pretrained, max_tokens

BILSTM = "bilstm"


class ClassifierModule(PlannedModule):
    """A victim, trained from a pretrained encoder, from nothing, or on from a trained classifier.

    Args:
        backbone: bilstm, or the Hub id, folder or checkpoint of an encoder or a classifier.
        glove: GloVe vectors in their text format, to start a BiLSTM's embeddings from.
        learning_rate: AdamW's peak rate. Default: 2e-3 for a BiLSTM, else 5e-5.
        weight_decay: AdamW's decay of weight matrices.
        warmup_share: The share of steps over which the rate rises; it then falls linearly to zero.
    """

    export_name = "victim"

    def __init__(
        self,
        backbone: str = "google-bert/bert-base-uncased",
        glove: str | None = None,
        learning_rate: float | None = None,
        weight_decay: float = 0.01,
        warmup_share: float = 0.06,
    ) -> None:
        super().__init__()
        self.save_hyperparameters()

    def load(self, data: Any) -> None:
        settings, names = self.settings, dict(enumerate(data.labels))
        labels: dict[str, Any] = {
            "id2label": names,
            "label2id": {name: index for index, name in names.items()},
        }
        torch.manual_seed(data.settings.seed)
        if settings.backbone == BILSTM:
            texts = (field for row in data.rows for field in row.fields)
            self.model, self.tokenizer = new_bilstm(texts, settings.glove, **labels)
        else:
            kind = transformers.AutoModelForSequenceClassification
            self.model, self.tokenizer = load_pretrained(settings.backbone, kind, new_head=True)
            trained_as = " ".join(self.model.config.architectures or [])
            if "ForSequenceClassification" not in trained_as and BiLSTMClassifier.__name__ not in trained_as:
                self.model, self.tokenizer = load_pretrained(settings.backbone, kind, new_head=True, **labels)
        # A trained classifier keeps its own order of labels.
        own = {index: re.sub(r"^label_", "", label_name(name)) for index, name in self.model.config.id2label.items()}
        self.label_index = {name: index for index, name in own.items()}
        if unknown := [name for name in data.labels if name not in self.label_index]:
            raise SemdomError(f"{settings.backbone} has no label {unknown[0]!r}; it has {', '.join(own.values())}.")
        self.max_tokens = max_tokens(self.model, self.tokenizer)
        if settings.learning_rate is None:
            settings.learning_rate = 2e-3 if isinstance(self.model, BiLSTMClassifier) else 5e-5

    def training_step(self, batch: dict[str, Any], batch_idx: int) -> dict[str, Any]:
        logits = self.model(**batch["inputs"]).logits.float()
        loss = self.share_of_mean(functional.cross_entropy(logits, batch["labels"], reduction="sum"), batch["total"])
        return {"loss": loss, "parts": {"loss": loss.detach()}}
