"""An instruction-tuned model that picks an input's label by name."""

from collections.abc import Sequence
from typing import Any

import torch
import transformers

from semdom.datamodules.presets import SENTIMENT
from semdom.models.batching import Batch, BatchedModel, pad

_MAX_CHARACTERS = 15_000


def prompt(fields: Sequence[str], classes: Sequence[str]) -> str:
    texts = [field[:_MAX_CHARACTERS] for field in fields]
    if len(texts) == 1 and set(classes) == set(SENTIMENT):
        return f"Review: {texts[0]}\nIs this review positive or negative?"
    shown = f"Text: {texts[0]}" if len(texts) == 1 else f"First text: {texts[0]}\nSecond text: {texts[1]}"
    return f"{shown}\nWhich label fits best?\nOPTIONS:" + "".join(f"\n- {name}" for name in classes)


class PromptedJudge:
    def __init__(self, source: str, classes: Sequence[str], device: torch.device | None = None) -> None:
        self.runner = BatchedModel.load(source, transformers.AutoModelForSeq2SeqLM, device, exact=True)
        self.classes = classes
        self.answers = self.runner.tokenizer(list(classes), add_special_tokens=False)["input_ids"]

    def __call__(self, inputs: Sequence[Sequence[str]]) -> list[str]:
        tokens = self.runner.tokenizer([prompt(fields, self.classes) for fields in inputs], verbose=False)
        return self.runner.run(tokens, self._choose)

    def _choose(self, batch: Batch, rows: list[int]) -> Any:
        """The label whose name is likeliest as the answer. Names with the same beginning share a pass."""
        model, device = self.runner.model, self.runner.device
        context = {"encoder_outputs": model.get_encoder()(**batch), "attention_mask": batch["attention_mask"]}
        passes, scores = {}, []
        for answer in self.answers:
            lead = (model.config.decoder_start_token_id, *answer[:-1])
            if lead not in passes:
                logits = model(
                    **context, decoder_input_ids=pad([lead] * len(rows), 0).to(device), use_cache=False
                ).logits
                passes[lead] = logits.log_softmax(dim=-1)
            scores.append(passes[lead][:, range(len(answer)), answer].sum(dim=1))
        return [self.classes[index] for index in torch.stack(scores).argmax(dim=0).tolist()]
