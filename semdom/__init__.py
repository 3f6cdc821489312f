"""Find the small edits that fool a text classifier."""

from importlib import import_module
from typing import Any

from semdom.errors import SemdomError

__version__ = "0.4.0"

# Imported on first use, so that `import semdom` and `--help` do not wait for PyTorch.
_EXPORTS = {
    "attack": "semdom.api.attack",
    "augment": "semdom.api.augment",
    "harden": "semdom.api.harden",
    "audit": "semdom.api.audit",
    "compare": "semdom.api.compare",
    "quality": "semdom.api.quality",
    "replay": "semdom.api.replay",
    "GateFailure": "semdom.api.gate",
    "TooLittleTested": "semdom.api.gate",
    "try_text": "semdom.api.trial",
    "Run": "semdom.api.run",
    "Endpoint": "semdom.victims.http.endpoint",
}
__all__ = ["SemdomError", *_EXPORTS]


def __getattr__(name: str) -> Any:
    if name not in _EXPORTS:
        raise AttributeError(f"module 'semdom' has no attribute {name!r}")
    return getattr(import_module(_EXPORTS[name]), name)
