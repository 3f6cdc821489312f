"""What training and inference both read off a transformer."""

from collections.abc import Mapping
from typing import Any

from torch import Tensor


def logits_at(model: Any, batch: Mapping[str, Tensor], positions: Any) -> Tensor:
    """Vocabulary logits (positions, vocabulary) of a masked language model, with its head run only there.

    `positions` indexes (batch, length). A hook does the selecting, because each family names its head its own way.
    """

    def select(module: Any, inputs: Any, output: Any) -> Any:
        output["last_hidden_state"] = output["last_hidden_state"][positions][None]
        return output

    with model.base_model.register_forward_hook(select):
        return model(**batch).logits[0]


def mean_pool(states: Tensor, attention_mask: Tensor) -> Tensor:
    mask = attention_mask[..., None].to(states.dtype)
    return (states * mask).sum(dim=1) / mask.sum(dim=1)


def skip_unread_tokens(model: Any) -> None:
    """These classifiers read only their first token, so after the last attention the others can go."""
    kind = model.config.model_type
    if kind == "distilbert":
        after_attention = model.base_model.transformer.layer[-1].sa_layer_norm
    elif kind in ("bert", "roberta", "xlm-roberta", "electra", "deberta-v2"):
        after_attention = model.base_model.encoder.layer[-1].attention.output
    else:
        return
    after_attention.register_forward_pre_hook(lambda module, inputs: tuple(states[:, :1] for states in inputs))
