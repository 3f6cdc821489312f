"""A causal language model, which tells how likely a text is."""

from collections.abc import Sequence
from typing import Any

import torch
import transformers

from semdom.models.batching import Batch, BatchedModel


class Fluency:
    def __init__(self, source: str, device: torch.device | None = None, *, exact: bool = False) -> None:
        self.runner = BatchedModel.load(source, transformers.AutoModelForCausalLM, device, exact=exact)
        self.runner.can_pad = True  # with any token, as none sees what follows it
        self.runner.token_budget //= 2  # every position has logits for the whole vocabulary

    def log_prob(self, texts: Sequence[str]) -> list[float]:
        def forward(batch: Batch, rows: list[int]) -> Any:
            ids, mask = batch["input_ids"], batch["attention_mask"]
            logits = self.runner.model(input_ids=ids, attention_mask=mask, use_cache=False).logits[:, :-1]
            scores = logits.gather(2, ids[:, 1:, None])[..., 0] - logits.logsumexp(dim=-1)
            return (scores * mask[:, 1:]).cpu().double().sum(dim=1).tolist()

        start = self.runner.tokenizer.eos_token
        return self.runner.run(self.runner.tokenize([(start + text,) for text in texts]), forward)
