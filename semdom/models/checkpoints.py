"""The checkpoint format: Lightning's, plus the config and tokenizer, so that it opens offline."""

import tempfile
from pathlib import Path
from typing import Any

import torch
import transformers

from semdom.errors import SemdomError
from semdom.models.bilstm import load_tokenizer

FORMAT_VERSION = 1
_WEIGHTS_PREFIX = "model."


def save_tokenizer(tokenizer: Any, folder: str | Path) -> None:
    tokenizer.save_pretrained(folder)
    if tokenizer.vocab_files_names.get("merges_file") == "bpe.codes":
        # BERTweet's and PhoBERT's read a count after each merge. transformers 5 saves none, and so loses them all.
        merges = sorted(tokenizer.bpe_ranks, key=tokenizer.bpe_ranks.get)
        (Path(folder) / "bpe.codes").write_text("".join(f"{' '.join(pair)} 1\n" for pair in merges), encoding="utf-8")


def _content(path: Path) -> str | bytes:
    """Some tokenizers have other files too, such as BERTweet's bpe.codes and SentencePiece's binary model."""
    return path.read_text(encoding="utf-8") if path.suffix in (".json", ".txt") else path.read_bytes()


def describe_model(model: Any, tokenizer: Any) -> dict[str, Any]:
    """The `semdom` entry of a checkpoint."""
    with tempfile.TemporaryDirectory() as folder:
        model.config.save_pretrained(folder)
        save_tokenizer(tokenizer, folder)
        files = {path.name: _content(path) for path in Path(folder).iterdir() if path.is_file()}
    return {"format_version": FORMAT_VERSION, "architecture": type(model).__name__, "files": files}


def read_checkpoint(path: Path) -> dict[str, Any]:
    try:
        checkpoint = torch.load(path, map_location="cpu", weights_only=True, mmap=True)
        version = checkpoint["semdom"]["format_version"]
    except Exception as error:
        raise SemdomError(f"{path} is damaged or is not a checkpoint written by semdom-train.") from error
    if version > FORMAT_VERSION:
        raise SemdomError(f"{path} has checkpoint format {version}. Upgrade semdom to read it.")
    return checkpoint


def load_checkpoint(path: Path, kind: Any) -> tuple[Any, Any]:
    checkpoint = read_checkpoint(path)
    entry = checkpoint["semdom"]
    with tempfile.TemporaryDirectory() as folder:
        for name, content in entry["files"].items():
            (Path(folder) / Path(name).name).write_bytes(content.encode() if isinstance(content, str) else content)
        config = transformers.AutoConfig.from_pretrained(folder, trust_remote_code=False)
        tokenizer = load_tokenizer(folder, config)
    model_class = kind._model_mapping.get(type(config), None)
    if model_class is None or model_class.__name__ != entry["architecture"]:
        raise SemdomError(
            f"{path} holds a {entry['architecture']}, which is the wrong kind here: a proposer's "
            "checkpoint goes to --checkpoint and a classifier's to --victim."
        )
    weights = {key.removeprefix(_WEIGHTS_PREFIX): value.clone() for key, value in checkpoint["state_dict"].items()}
    return model_class.from_pretrained(None, config=config, state_dict=weights).eval(), tokenizer
