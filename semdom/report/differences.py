"""How two runs' settings differ. Rates can be set against each other only if the attack was the same."""

from collections.abc import Mapping
from typing import Any

# Which rows were read. Rows are paired by their texts, so these may differ.
_ROWS = {"data", "data_content", "data_dir", "split", "n", "seed", "text_columns", "language"}
_MODEL = {"victim", "victim_content", "victim_identity", "labels", "threshold"}
# Where a file was, or a hash that also changes with a model defined in the same file.
_FILES = {"rewordings", "recipe_content"}
_NOT_FLAGS = {"revision": "the recipe's version", "checkpoint_content": "the content of --checkpoint"}


def _comparable(settings: Mapping[str, Any]) -> dict[str, Any]:
    found = {
        key: sorted(value) or None if isinstance(value, list | tuple) else value for key, value in settings.items()
    }
    if found.get("checkpoint_content"):
        found.pop("checkpoint", None)
    unlabelled = str(found.get("label_column")).lower() == "none" and found.get("label_column") is not None
    # Format 1 stored no revision; every recipe was at its first.
    return {"revision": 1} | found | {"label_column": "none" if unlabelled else None}


def _shown(value: Any) -> str:
    return "not set" if value is None else ",".join(map(str, value)) if isinstance(value, list) else str(value)


def _differences(before: Mapping[str, Any], after: Mapping[str, Any], keys: set[str]) -> list[str]:
    old, new = _comparable(before), _comparable(after)
    if old.get("recipe") != new.get("recipe"):
        keys = keys - {"revision"}
    return [
        f"{_NOT_FLAGS.get(key) or '--' + key.replace('_', '-')} was {_shown(old[key])}, now {_shown(new[key])}"
        for key in sorted(keys & old.keys() & new.keys())
        if old[key] != new[key]
    ]


def attack_differences(before: Mapping[str, Any], after: Mapping[str, Any]) -> list[str]:
    """Every setting counts unless it is known not to, so that a new one cannot slip by."""
    return _differences(before, after, {*before, *after, "revision"} - _ROWS - _MODEL - _FILES)


def model_differences(before: Mapping[str, Any], after: Mapping[str, Any]) -> list[str]:
    return _differences(before, after, {"labels", "threshold"})
