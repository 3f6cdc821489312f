"""From whatever a user calls their classifier to a Victim."""

import sys
from typing import TYPE_CHECKING, Any

import numpy as np

from semdom.errors import SemdomError
from semdom.urls import is_url, public_url
from semdom.user_code import is_reference, load_object
from semdom.victims.base import DEFAULT_BATCH_SIZE, FunctionVictim, Victim

if TYPE_CHECKING:
    import torch


def describe_victim(source: Any) -> str:
    url = getattr(source, "url", None) if isinstance(source, Victim) else source
    if is_url(url):
        return public_url(str(url))
    if isinstance(source, str):
        return source
    source = source[0] if isinstance(source, tuple) else source
    return f"python:{getattr(source, '__qualname__', type(source).__qualname__)}"


def load_victim(source: Any, device: "torch.device | None" = None, batch_size: int | None = None) -> Victim:
    """Each kind of victim imports only its own libraries. `batch_size` bounds one call of a Python victim."""
    if is_url(source):
        from semdom.victims.endpoint import Endpoint

        return Endpoint(source)
    if isinstance(source, str) and is_reference(source):
        return load_victim(load_object(source), device, batch_size)
    if isinstance(source, str):
        from semdom.victims.transformer import load_transformer

        return load_transformer(source, device)
    if isinstance(source, Victim):
        return source
    victim = _adapt(source)
    if isinstance(victim, FunctionVictim):
        victim.batch_size = batch_size or DEFAULT_BATCH_SIZE
    return victim


def _is_a(model: Any, library: str, kind: str) -> bool:
    """Nothing is of a library's class unless someone has imported the library."""
    return library in sys.modules and isinstance(model, getattr(sys.modules[library], kind))


def _with_tokenizer(model: Any, tokenizer: Any) -> Victim:
    from semdom.models.batching import BatchedModel
    from semdom.victims.transformer import TorchVictim

    return TorchVictim(BatchedModel(model, tokenizer))


def _adapt(model: Any) -> Victim:
    """A user's object stays on its device and keeps its own arithmetic."""
    if isinstance(model, tuple) and len(model) == 2 and _is_a(model[0], "torch.nn", "Module"):
        return _with_tokenizer(*model)
    if getattr(model, "task", None) in ("text-classification", "sentiment-analysis"):
        return _adapt_pipeline(model)
    if hasattr(model, "predict_proba"):
        return FunctionVictim(model.predict_proba, getattr(model, "classes_", None))
    if hasattr(model, "decision_function") and hasattr(model, "classes_"):
        return FunctionVictim(lambda texts: _decision_logits(model.decision_function(texts)), model.classes_)
    if hasattr(model, "predict") and not callable(model):
        return FunctionVictim(model.predict)
    if _is_a(model, "transformers.modeling_utils", "PreTrainedModel"):
        raise SemdomError("Give a Hugging Face model with its tokenizer, as the tuple (model, tokenizer).")
    if callable(model):  # which a TextAttack ModelWrapper is
        config = getattr(getattr(model, "model", None), "config", None)
        names = getattr(config, "id2label", None)
        return FunctionVictim(model, [names[index] for index in sorted(names)] if names else None)
    raise SemdomError(f"A {type(model).__name__} cannot be a victim. Give a function of a list of texts.")


def _adapt_pipeline(pipeline: Any) -> Victim:
    if type(pipeline).__module__.startswith("transformers."):
        return _with_tokenizer(pipeline.model, pipeline.tokenizer)
    # A subclass may do its own processing, so it is called as it is.
    return FunctionVictim(
        lambda texts: pipeline(
            [text if isinstance(text, str) else {"text": text[0], "text_pair": text[1]} for text in texts],
            top_k=None,
            truncation=True,
        )
    )


def _decision_logits(scores: Any) -> Any:
    logits = np.asarray(scores, dtype=float)
    logits = np.stack([-logits, logits], axis=1) if logits.ndim == 1 else logits
    weights = np.exp(logits - logits.max(axis=1, keepdims=True))
    return weights / weights.sum(axis=1, keepdims=True)
