"""Opening a PEFT adapter, such as a LoRA folder, together with its base model."""

from typing import Any

import transformers

from semdom.errors import SemdomError

# The last layer of each family's classification head.
_HEADS = ("classifier.weight", "classifier.out_proj.weight", "score.weight", "logits_proj.weight")


def _has_file(location: str, name: str) -> bool:
    return transformers.utils.cached_file(location, name, _raise_exceptions_for_missing_entries=False) is not None


def is_adapter(location: str) -> bool:
    return transformers.utils.find_adapter_config_file(location) is not None


def load_adapter(location: str, kind: Any, **options: Any) -> tuple[Any, Any, list[str]]:
    """The merged model, its tokenizer, and the weights that neither the base nor the adapter has."""
    try:
        import peft
    except ImportError as error:
        raise SemdomError(f"{location} is a PEFT adapter, which needs: pip install peft") from error
    base = peft.PeftConfig.from_pretrained(location).base_model_name_or_path
    weights = peft.utils.load_peft_weights(location, device="cpu")
    # An adapter does not note how many classes it has, but its head shows it.
    described = location if _has_file(location, "config.json") else base
    config = transformers.AutoConfig.from_pretrained(described, trust_remote_code=False)
    config.num_labels = next((len(weights[key]) for key in weights if key.endswith(_HEADS)), config.num_labels)
    model, report = kind.from_pretrained(base, config=config, ignore_mismatched_sizes=True, **options)
    lacking = [*report["missing_keys"], *(key if isinstance(key, str) else key[0] for key in report["mismatched_keys"])]
    missing = [key for key in lacking if not any(name.endswith(key) for name in weights)]
    model = peft.PeftModel.from_pretrained(model, location, torch_device="cpu")
    if not model.active_peft_config.is_prompt_learning:
        model = model.merge_and_unload()
    tokenizer_location = location if _has_file(location, "tokenizer_config.json") else base
    return model, transformers.AutoTokenizer.from_pretrained(tokenizer_location, trust_remote_code=False), missing
