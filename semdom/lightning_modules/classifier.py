"""A victim classifier: a BiLSTM, or a transformer with a classification head."""

import re
from collections.abc import Sequence
from contextlib import nullcontext
from pathlib import Path
from typing import Any

import torch
import transformers
from torch import Tensor
from torch.nn import functional

from semdom.data.examples import label_name
from semdom.errors import SemdomError
from semdom.files import content_stamp
from semdom.lightning_modules.base import PlannedModule
from semdom.lightning_modules.settings import ClassifierSettings
from semdom.models.bilstm import BiLSTMClassifier, new_bilstm
from semdom.models.loading import load_pretrained, max_tokens

BILSTM = "bilstm"
MULTI_LABEL = "multi_label_classification"


class ClassifierModule(PlannedModule):
    """A victim, trained from a pretrained encoder, from nothing, or on from a trained classifier."""

    export_name = "victim"
    settings_class = ClassifierSettings

    @property
    def is_bilstm(self) -> bool:
        return isinstance(self.model, BiLSTMClassifier)

    @property
    def is_multi_label(self) -> bool:
        return bool(self.model.config.problem_type == MULTI_LABEL and self.model.config.num_labels > 1)

    @property
    def peak_rate(self) -> float:
        if self.settings.learning_rate is None:
            return 2e-3 if self.is_bilstm else 5e-5
        return super().peak_rate

    def origin(self) -> dict[str, str | None]:
        if self.settings.backbone != BILSTM:
            return super().origin()
        return {"glove_content": self.settings.glove and content_stamp(Path(self.settings.glove).expanduser())}

    def load(self, data: Any) -> None:
        torch.manual_seed(data.settings.seed)
        self.model, self.tokenizer = self.open_backbone(data)
        if hasattr(self.model, "get_base_model"):
            raise SemdomError(f"{self.settings.backbone} is a prompt-tuning adapter, which cannot be trained here.")
        self.model.requires_grad_(True)  # an adapter is merged frozen
        config = self.model.config
        if getattr(config, "pad_token_id", None) is None:
            # A decoder reads its last token that is not padding, and has to be told which that is.
            pad_id = self.tokenizer.pad_token_id
            config.pad_token_id = self.tokenizer.eos_token_id if pad_id is None else pad_id
        self.pad_id = config.pad_token_id or 0
        self.max_tokens = max_tokens(self.model, self.tokenizer)
        self.label_index = self.match_outputs(data)
        if data.is_multi_label:
            config.problem_type = MULTI_LABEL

    def open_backbone(self, data: Any) -> tuple[Any, Any]:
        source, names = self.settings.backbone, dict(enumerate(data.labels))
        labels: dict[str, Any] = {"id2label": names, "label2id": {name: index for index, name in names.items()}}
        if source == BILSTM:
            return new_bilstm((field for row in data.rows for field in row.fields), self.settings.glove, **labels)
        kind = transformers.AutoModelForSequenceClassification
        model, tokenizer = load_pretrained(source, kind, new_head=True)
        trained_as = " ".join(model.config.architectures or [])
        if Path(source).expanduser().is_file() or re.search("ForSequenceClassification|BiLSTM", trained_as):
            return model, tokenizer
        return load_pretrained(source, kind, new_head=True, **labels)

    def match_outputs(self, data: Any) -> dict[str, int]:
        """The output of each of the data's labels. A trained classifier keeps its own order."""
        own = {re.sub(r"^label_", "", label_name(name)): index for index, name in self.model.config.id2label.items()}
        if unknown := [name for name in data.labels if name not in own]:
            raise SemdomError(f"{self.settings.backbone} has no label {unknown[0]!r}; it has {', '.join(own)}.")
        return own

    def targets(self, labels: Sequence[Sequence[str]]) -> Tensor:
        """An output's number for each row or, where a row can have several, a 0 or 1 for each output."""
        numbers = [[self.label_index[name] for name in names] for names in labels]
        if self.is_multi_label:
            return torch.tensor([[float(n in row) for n in range(self.model.config.num_labels)] for row in numbers])
        return torch.tensor([row[0] for row in numbers])

    def logits(self, inputs: dict[str, Any]) -> Tensor:
        # oneDNN has no bfloat16 LSTM backward pass on most CPUs, and the model is too small to gain.
        with torch.autocast(self.device.type, enabled=False) if self.is_bilstm else nullcontext():
            logits = self.model(**inputs).logits.float()
        # A lone logit is that of the second of two classes.
        return functional.pad(logits, (1, 0)) if logits.shape[1] == 1 else logits

    def losses(self, logits: Tensor, targets: Tensor) -> Tensor:
        """One for each row."""
        if self.is_multi_label:
            return functional.binary_cross_entropy_with_logits(logits, targets, reduction="none").sum(dim=1)
        return functional.cross_entropy(logits, targets, reduction="none")

    def is_right(self, logits: Tensor, targets: Tensor) -> Tensor:
        return ((logits > 0) == targets).all(dim=1) if self.is_multi_label else logits.argmax(dim=1) == targets

    def training_step(self, batch: dict[str, Any], batch_idx: int) -> dict[str, Any]:
        loss = self.share_of_mean(self.losses(self.logits(batch["inputs"]), batch["labels"]).sum(), batch["total"])
        return {"loss": loss, "parts": {"loss": loss.detach()}}
