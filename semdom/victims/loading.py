"""From whatever a user calls their classifier to a Victim."""

from typing import TYPE_CHECKING, Any

from semdom.errors import SemdomError
from semdom.urls import is_url, public_url
from semdom.user_code import is_reference, load_object
from semdom.victims.base import FunctionVictim, RawVictim, Victim
from semdom.victims.estimators import EstimatorVictim, SetFitVictim
from semdom.victims.identity import is_instance
from semdom.victims.libraries import CustomPipelineVictim, FastTextVictim, SpacyVictim, ZeroShotVictim

if TYPE_CHECKING:
    import torch

_OTHER_TASKS = ("text-generation", "fill-mask", "token-classification", "ner", "feature-extraction")


def describe_victim(source: Any) -> str:
    url = getattr(source, "url", None) if isinstance(source, Victim) else source
    if is_url(url):
        return public_url(str(url))
    if isinstance(source, str):
        return source
    source = source[0] if isinstance(source, tuple) else source
    return f"python:{getattr(source, '__qualname__', type(source).__qualname__)}"


def load_victim(source: Any, device: torch.device | None = None, batch_size: int | None = None) -> Victim:
    """Each kind of victim imports only its own libraries. `batch_size` bounds one call of a Python victim."""
    if is_url(source):
        from semdom.victims.http.endpoint import Endpoint

        return Endpoint(source)
    if isinstance(source, str) and is_reference(source):
        return load_victim(load_object(source), device, batch_size)
    if isinstance(source, str):
        from semdom.victims.transformer import load_transformer

        return load_transformer(source, device)
    if isinstance(source, Victim):
        return source
    victim = _adapt(source)
    victim.batch_size = batch_size or victim.batch_size
    return victim


def _adapt(model: Any) -> RawVictim:
    """A user's object stays on its device and keeps its own arithmetic."""
    task = getattr(model, "task", None)
    if isinstance(model, tuple) and len(model) == 2 and is_instance(model[0], "torch.nn", "Module"):
        from semdom.models.batching import BatchedModel
        from semdom.victims.transformer import TorchVictim

        return TorchVictim(BatchedModel(*model))
    if task in ("text-classification", "sentiment-analysis"):
        if not (type(model).__module__.startswith("transformers.") and is_instance(model.model, "torch.nn", "Module")):
            return _adapt_function(model, CustomPipelineVictim)
        from semdom.victims.transformer import PipelineVictim

        return PipelineVictim(model)
    if task == "zero-shot-classification":
        return ZeroShotVictim(model)
    if task in _OTHER_TASKS:
        raise SemdomError(f"A {task} pipeline is no classifier. Give a text-classification or zero-shot one.")
    if is_instance(model, "spacy.language", "Language"):
        return SpacyVictim(model)
    if is_instance(model, "fasttext.FastText", "_FastText"):
        return FastTextVictim(model)
    if is_instance(model, "setfit", "SetFitModel"):
        return SetFitVictim(model)
    if hasattr(model, "predict_proba") or (hasattr(model, "decision_function") and hasattr(model, "classes_")):
        return EstimatorVictim(model)
    if hasattr(model, "predict") and not callable(model):
        return FunctionVictim(model.predict)
    if is_instance(model, "transformers.modeling_utils", "PreTrainedModel") or is_instance(model, "peft", "PeftModel"):
        raise SemdomError("Give a Hugging Face model with its tokenizer, as the tuple (model, tokenizer).")
    if callable(model):
        return _adapt_function(model)
    raise SemdomError(f"A {type(model).__name__} cannot be a victim. Give a function of a list of texts.")


def _adapt_function(function: Any, kind: type[FunctionVictim] = FunctionVictim) -> FunctionVictim:
    """A TextAttack ModelWrapper is one, and holds a model whose config tells its labels."""
    config = getattr(getattr(function, "model", None), "config", None)
    names = getattr(config, "id2label", None)
    victim = kind(function, [names[index] for index in sorted(names)] if names else None)
    victim.multi_label = getattr(config, "problem_type", None) == "multi_label_classification"
    return victim
