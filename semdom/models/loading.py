"""Loading Hugging Face models, with errors that name the remedy."""

from pathlib import Path
from typing import Any

import huggingface_hub
import torch

from semdom.errors import SemdomError, first_line
from semdom.models.adapters import is_adapter, load_adapter
from semdom.models.bilstm import load_tokenizer
from semdom.models.checkpoints import load_checkpoint


def load_pretrained(source: str, kind: Any, *, new_head: bool = False, **options: Any) -> tuple[Any, Any]:
    """The model and tokenizer of a Hub id, a folder or a checkpoint, as the Auto class `kind`.

    Weights that the source lacks would be random, so they are refused unless `new_head` is set.
    """
    path = Path(source).expanduser()
    if path.is_file():
        return load_checkpoint(path, kind)
    if not path.exists() and (path.suffix == ".ckpt" or source.startswith((".", "/", "~")) or len(path.parts) > 2):
        raise SemdomError(f"No such model file or folder: {source}")
    location = str(path) if path.exists() else source
    options |= {"dtype": torch.float32, "output_loading_info": True, "trust_remote_code": False}
    try:
        if is_adapter(location):
            model, tokenizer, lacking = load_adapter(location, kind, **options)
        else:
            model, report = kind.from_pretrained(location, **options)
            tokenizer, lacking = load_tokenizer(location, model.config), report["missing_keys"]
    except SemdomError:
        raise
    except Exception as error:
        raise SemdomError(
            f"Cannot load the model {source}. Check the name, or download it where there is a network "
            f"and pass its folder. ({first_line(error)})"
        ) from error
    missing = sorted(key for key in lacking if not key.startswith("pooler."))
    if missing and not new_head:
        raise SemdomError(f"{source} is not a trained {type(model).__name__}: it has no {missing[0]}.")
    if len(tokenizer) <= len(tokenizer.all_special_ids):
        raise SemdomError(f"{source} has no tokenizer files. Save the tokenizer into that folder too.")
    return model.eval(), tokenizer


def max_tokens(model: Any, tokenizer: Any) -> int:
    model = model.get_base_model() if hasattr(model, "get_base_model") else model  # inside PEFT's wrapper
    positions = getattr(model.config, "max_position_embeddings", None) or 0
    if positions <= 0:  # XLNet says -1 for no limit
        positions = tokenizer.model_max_length
    # RoBERTa numbers its positions from after the padding index.
    table = getattr(getattr(model.base_model, "embeddings", None), "position_embeddings", None)
    reserved = getattr(table, "padding_idx", None)
    return int(min(tokenizer.model_max_length, positions - (0 if reserved is None else reserved + 1), 100_000))


def revision(source: str) -> str | None:
    """The Hub commit that a model id resolved to."""
    if Path(source).expanduser().exists():
        return None
    names = ("config.json", "adapter_config.json")
    cached = (huggingface_hub.try_to_load_from_cache(source, name) for name in names)
    return next((Path(path).parent.name for path in cached if isinstance(path, str)), None)
