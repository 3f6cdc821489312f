"""spaCy's and fastText's classifiers, and pipelines that are called as they are. No library is imported here."""

from collections.abc import Sequence
from typing import Any

from semdom.errors import SemdomError
from semdom.task import Fields
from semdom.victims.base import DEFAULT_BATCH_SIZE, FunctionVictim, RawVictim, as_pipeline_inputs, single_texts
from semdom.victims.identity import digest
from semdom.victims.names import output_name, output_names


class SpacyVictim(RawVictim):
    batch_size: int | None = DEFAULT_BATCH_SIZE

    def __init__(self, nlp: Any) -> None:
        self.nlp = nlp
        factories = {nlp.get_pipe_meta(name).factory for name in nlp.pipe_names}
        self.multi_label = "textcat_multilabel" in factories

    def identity(self) -> str | None:
        models: list[Any] = [getattr(pipe, "model", None) for _, pipe in self.nlp.pipeline]
        return digest([model.to_bytes() for model in models if hasattr(model, "to_bytes")])

    def replies(self, inputs: Sequence[Fields]) -> Any:
        categories = [doc.cats for doc in self.nlp.pipe(single_texts(inputs, "A spaCy pipeline"))]
        if not any(categories):
            raise SemdomError("The spaCy pipeline gives no categories. It needs a textcat component.")
        return categories


class FastTextVictim(RawVictim):
    batch_size: int | None = DEFAULT_BATCH_SIZE

    def __init__(self, model: Any) -> None:
        self.model, self.scale = model, "probabilities"
        self._outputs = sorted(model.get_labels())
        self.labels = output_names(self._outputs)
        self.multi_label = model.f.getArgs().loss.name == "ova"

    def identity(self) -> str | None:
        return digest(self._outputs, None if self.model.is_quantized() else self.model.get_output_matrix())

    def replies(self, inputs: Sequence[Fields]) -> Any:
        lines = [text.replace("\n", " ") + "\n" for text in single_texts(inputs, "A fastText model")]
        # Under numpy 2, the public `predict` fails or repeats one score. Very unlikely labels may be left out.
        ranked = ({name: score for score, name in self.model.f.predict(line, -1, 0.0, "strict")} for line in lines)
        return [[scores.get(output, 0.0) for output in self._outputs] for scores in ranked]


class CustomPipelineVictim(FunctionVictim):
    """A subclass of the text-classification pipeline may do its own processing, so it is called as it is."""

    def replies(self, inputs: Sequence[Fields]) -> Any:
        return self.function(as_pipeline_inputs(inputs), top_k=None, truncation=True)  # type: ignore[call-arg]


class ZeroShotVictim(RawVictim):
    """Its candidate labels are those that it was built with, or else the data's."""

    batch_size: int | None = DEFAULT_BATCH_SIZE

    def __init__(self, pipeline: Any) -> None:
        self.pipeline, self.scale = pipeline, "probabilities"
        self.multi_label = bool(pipeline._postprocess_params.get("multi_label"))
        self.is_on_gpu = pipeline.device.type != "cpu"
        self._own_candidates = pipeline._preprocess_params.get("candidate_labels")
        self._candidates = list(self._own_candidates or ())
        self.labels = output_names(self._candidates) or None

    def expect(self, classes: Sequence[str]) -> None:
        if self._own_candidates:
            return
        if len(classes) < 2 or all(output_name(name).lstrip("-").isdigit() for name in classes):
            raise SemdomError(
                "A zero-shot pipeline needs every class in words. Build it with candidate_labels=[...], "
                "or list them with --labels."
            )
        self._candidates, self.labels = list(classes), output_names(classes)

    def identity(self) -> str | None:
        return digest(self.pipeline.model, self.pipeline._preprocess_params, self.multi_label)

    def replies(self, inputs: Sequence[Fields]) -> Any:
        return self.pipeline(single_texts(inputs, "A zero-shot pipeline"), candidate_labels=self._candidates)
