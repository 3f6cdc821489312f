"""From whatever a user calls their classifier to a Victim."""

from typing import Any

import torch
import transformers

from semdom.errors import SemdomError
from semdom.models.batching import BatchedModel
from semdom.urls import is_url, public_url
from semdom.user_code import is_reference, load_object
from semdom.victims.base import FunctionVictim, Victim
from semdom.victims.endpoint import Endpoint
from semdom.victims.presets import resolve_preset
from semdom.victims.transformer import TorchVictim


def describe_victim(source: Any) -> str:
    if isinstance(source, Endpoint) or is_url(source):
        return public_url(getattr(source, "url", source))
    if isinstance(source, str):
        return source
    source = source[0] if isinstance(source, tuple) else source
    return f"python:{getattr(source, '__qualname__', type(source).__qualname__)}"


def load_victim(source: Any, device: torch.device | None = None) -> Victim:
    if is_url(source):
        return Endpoint(source)
    if isinstance(source, str) and is_reference(source):
        return load_victim(load_object(source), device)
    if isinstance(source, str):
        name, labels = resolve_preset(source)
        kind = transformers.AutoModelForSequenceClassification
        return TorchVictim(BatchedModel.load(name, kind, device, exact=True), labels)
    return _adapt(source)


def _adapt(model: Any) -> Victim:
    """A user's object stays on its device and keeps its own arithmetic."""
    if isinstance(model, Victim):
        return model
    if isinstance(model, tuple) and len(model) == 2 and isinstance(model[0], torch.nn.Module):
        return TorchVictim(BatchedModel(*model))
    if getattr(model, "task", None) in ("text-classification", "sentiment-analysis"):
        return _adapt_pipeline(model)
    if hasattr(model, "predict_proba"):
        return FunctionVictim(model.predict_proba, getattr(model, "classes_", None))
    if hasattr(model, "decision_function") and hasattr(model, "classes_"):
        return FunctionVictim(lambda texts: _decision_logits(model.decision_function(texts)), model.classes_)
    if hasattr(model, "predict") and not callable(model):
        return FunctionVictim(model.predict)
    if isinstance(model, transformers.PreTrainedModel):
        raise SemdomError("Give a Hugging Face model with its tokenizer, as the tuple (model, tokenizer).")
    if callable(model):  # which a TextAttack ModelWrapper is
        config = getattr(getattr(model, "model", None), "config", None)
        names = getattr(config, "id2label", None)
        return FunctionVictim(model, [names[index] for index in sorted(names)] if names else None)
    raise SemdomError(f"A {type(model).__name__} cannot be a victim. Give a function of a list of texts.")


def _adapt_pipeline(pipeline: Any) -> Victim:
    if type(pipeline).__module__.startswith("transformers."):
        return TorchVictim(BatchedModel(pipeline.model, pipeline.tokenizer))
    # A subclass may do its own processing, so it is called as it is.
    return FunctionVictim(
        lambda texts: pipeline(
            [text if isinstance(text, str) else {"text": text[0], "text_pair": text[1]} for text in texts],
            top_k=None,
            truncation=True,
        )
    )


def _decision_logits(scores: Any) -> Any:
    logits = torch.as_tensor(scores, dtype=torch.float64)
    return (torch.stack([-logits, logits], dim=1) if logits.ndim == 1 else logits).softmax(dim=1)
