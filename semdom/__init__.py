"""Find the small edits that fool a text classifier."""

from semdom.errors import SemdomError
from semdom.version import VERSION
lazy from semdom.api.attack import attack
lazy from semdom.api.audit import audit
lazy from semdom.api.augment import augment
lazy from semdom.api.compare import compare
lazy from semdom.api.gate import GateFailure, TooLittleTested
lazy from semdom.api.harden import harden
lazy from semdom.api.quality import quality
lazy from semdom.api.replay import replay
lazy from semdom.api.run import Run
lazy from semdom.api.trial import try_text
lazy from semdom.victims.http.endpoint import Endpoint

__version__ = VERSION
__all__ = [
    "Endpoint",
    "GateFailure",
    "Run",
    "SemdomError",
    "TooLittleTested",
    "attack",
    "audit",
    "augment",
    "compare",
    "harden",
    "quality",
    "replay",
    "try_text",
]
