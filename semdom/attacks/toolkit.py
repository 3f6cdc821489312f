"""What a recipe may ask for. A helper model, and PyTorch with it, is loaded only if it is asked for."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from semdom.attacks.settings import AttackSettings
from semdom.data.examples import Example
from semdom.task import Task
from semdom.text.language import ENGLISH, Language, load_language

if TYPE_CHECKING:
    from semdom.edits.wording.model import WordingModel
    from semdom.models.encoder import Encoder
    from semdom.models.proposer import Proposer

BERT = "google-bert/bert-base-uncased"


class Toolkit:
    """`labelled` is every row of the user's data, also those outside the sample. Models go to the rank's device."""

    def __init__(
        self,
        settings: AttackSettings,
        task: Task | None = None,
        language: Language | None = None,
        labelled: Sequence[Example] = (),
        folder: Path = Path(),
    ) -> None:
        self.settings, self.task, self.labelled = settings, task or Task(), labelled
        self.language, self.folder = language or load_language(ENGLISH), folder
        self.loaded: dict[str, Any] = {}

    def keep[T](self, role: str, model: T) -> T:
        """Note a model, so that the summary gives its revision and its time."""
        self.loaded[role] = model
        return model

    def proposer(self, default: str = BERT) -> Proposer:
        from semdom.models.proposer import Proposer

        return self.loaded.get("proposer") or self.keep("proposer", Proposer(self.settings.checkpoint or default))

    def encoder(self) -> Encoder:
        from semdom.models.encoder import load_encoder

        return self.loaded.get("encoder") or self.keep("encoder", load_encoder(self.settings.encoder))

    def wording_model(self) -> WordingModel:
        from semdom.edits.wording.model import wording_model

        return self.keep("wording", wording_model())
