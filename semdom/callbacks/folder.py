"""A training's folder, in which a run replaces only what that same run wrote."""

import json
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

import torch

from semdom.data.examples import fingerprint
from semdom.errors import SemdomError
from semdom.files import read_json, require_same_settings
from semdom.models.checkpoints import read_checkpoint, save_tokenizer
from semdom.ownership import adopt, require_replaceable, writing

LAST = "last.ckpt"
RUN_KEY = "semdom_run"
_SETTINGS = "a training's settings"
_ALWAYS_RECORDED = {"task", "data", "model.backbone", "data.seed"}


class TrainingFolder:
    def __init__(self, path: Path, export_name: str, settings: Mapping[str, Any]) -> None:
        self.path, self.settings = path, json.loads(json.dumps(settings))
        self.last, self.export, self.settings_file = path / LAST, path / export_name, path / "settings.json"

    @property
    def run_id(self) -> str:
        return fingerprint(sorted(self.settings.items()))[:8]

    @property
    def _purpose(self) -> str:
        return f"the model of this training ({self.run_id})"

    def claim(self, model: Any, *, write: bool) -> None:
        """Refuse a folder in which this run would replace anything else. Every rank checks, and one writes."""
        saved = self._saved_settings()
        if self.last.exists():
            self._resume(saved, model)
        require_replaceable(self.export, self._purpose)
        if write and saved != self.settings:
            if saved:
                adopt(self.settings_file, _SETTINGS)
            with writing(self.settings_file, _SETTINGS) as partial:
                partial.write_text(json.dumps(self.settings, indent=2) + "\n", encoding="utf-8")

    def write_model(self, model: Any, tokenizer: Any) -> None:
        with writing(self.export, self._purpose) as partial:
            model.save_pretrained(partial)
            save_tokenizer(tokenizer, partial)

    def _saved_settings(self) -> dict[str, Any] | None:
        if not self.settings_file.exists():
            return None
        with suppress(SemdomError):
            saved = read_json(self.settings_file)
            if isinstance(saved, dict) and saved.keys() >= _ALWAYS_RECORDED:
                return saved
        raise SemdomError(f"{self.settings_file} is not that of a semdom training. Move it, or choose another folder.")

    def _resume(self, saved: dict[str, Any] | None, model: Any) -> None:
        checkpoint = read_checkpoint(self.last)
        if saved:
            require_same_settings(self.path, saved, self.settings)
            self.settings = saved
        if not saved or checkpoint.get(RUN_KEY, self.run_id) != self.run_id:
            raise SemdomError(f"{self.last} is from another training. Move it, or choose another folder.")
        if RUN_KEY not in checkpoint and self._is_export_of(checkpoint, model):
            adopt(self.export, self._purpose)

    def _is_export_of(self, checkpoint: Mapping[str, Any], model: Any) -> bool:
        """Release 0.1 left no receipts, so its export is known by holding the checkpoint's model and nothing else."""
        if not (self.export / "model.safetensors").is_file():
            return False
        others = {path.name for path in self.export.iterdir() if path.suffix not in (".safetensors", ".model")}
        if not others <= checkpoint["semdom"]["files"].keys():
            return False
        try:
            exported = type(model).from_pretrained(self.export).state_dict()
        except OSError, RuntimeError, ValueError:
            return False
        saved = {name.removeprefix("model."): weight for name, weight in checkpoint["state_dict"].items()}
        return exported.keys() == saved.keys() and all(torch.equal(exported[name], saved[name]) for name in saved)
