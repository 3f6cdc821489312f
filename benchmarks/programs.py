"""Small programs that speed.py times, each in a process of its own: programs.py NAME VICTIM ROWS OUT.

Each imports only what it needs. What it measures itself goes to OUT/figures.json.
"""

import json
import runpy
import sys
import time
from collections.abc import Callable
from pathlib import Path
from statistics import median
from typing import Any


def _texts(rows: Path) -> list[str]:
    return [json.loads(line)["text"] for line in rows.read_bytes().splitlines()]


def _seconds(call: Callable[[], object], times: int) -> list[float]:
    found = []
    for _ in range(times):
        started = time.perf_counter()
        call()
        found.append(time.perf_counter() - started)
    return found


def _pipeline(victim: str, texts: list[str]) -> None:
    import transformers

    transformers.pipeline("text-classification", victim)(texts, batch_size=32, truncation=True)


def pipeline(victim: str, rows: Path, out: Path) -> None:
    _pipeline(victim, _texts(rows))


def estimator(victim: str, rows: Path, out: Path) -> None:
    script, _, name = victim.rpartition(":")
    runpy.run_path(script)[name].predict_proba(_texts(rows))


def pipeline_twice(victim: str, rows: Path, out: Path) -> list[float]:
    return _seconds(lambda: _pipeline(victim, _texts(rows)), 2)


def attack_twice(victim: str, rows: Path, out: Path) -> list[float]:
    import semdom

    folders = iter(["first", "second"])
    return _seconds(lambda: semdom.attack(victim, rows, out / next(folders), progress=False), 2)


def try_twice(victim: str, rows: Path, out: Path) -> list[float]:
    import semdom

    texts = iter(_texts(rows))
    return _seconds(lambda: semdom.try_text(victim, next(texts)), 2)


def backends(victim: str, rows: Path, out: Path) -> dict[str, tuple[float, float]]:
    """Texts a second in float32, in batches of one length, and the largest change of a score from PyTorch's."""
    import onnxruntime
    import torch
    import transformers

    from semdom.models.batching import length_batches
    from semdom.victims.loading import load_victim

    texts, ours, tokenizer = _texts(rows), load_victim(victim), transformers.AutoTokenizer.from_pretrained(victim)
    stock, exported = transformers.AutoModelForSequenceClassification.from_pretrained(victim), out / "victim.onnx"
    example = dict(tokenizer(texts[:2], padding=True, return_tensors="pt", return_token_type_ids=False))
    axes = {name: {0: "rows", 1: "tokens"} for name in example}
    torch.onnx.export(stock, (), exported, kwargs=example, input_names=list(example), dynamic_axes=axes, dynamo=False)
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = torch.get_num_threads()
    session = onnxruntime.InferenceSession(exported, options, providers=["CPUExecutionProvider"])
    exported.unlink()

    def batched(forward: Callable[[torch.Tensor, torch.Tensor], Any]) -> torch.Tensor:
        ids, scores = tokenizer(texts)["input_ids"], torch.zeros(len(texts))
        for places in length_batches(list(map(len, ids)), 1024, 0.0):
            batch = torch.tensor([ids[place] for place in places])
            scores[places] = torch.as_tensor(forward(batch, torch.ones_like(batch))).softmax(dim=1)[:, 1]
        return scores

    runs: dict[str, Callable[[], torch.Tensor]] = {
        "PyTorch": lambda: batched(lambda ids, mask: stock(ids, mask).logits),
        "ONNX Runtime": lambda: batched(
            lambda ids, mask: session.run(None, {"input_ids": ids.numpy(), "attention_mask": mask.numpy()})[0]
        ),
        "semdom": lambda: torch.tensor([[*each.scores.values()][1] for each in ours([(text,) for text in texts])]),
    }
    with torch.inference_mode():
        scores = {name: run() for name, run in runs.items()}
        return {
            name: (len(texts) / median(_seconds(run, 3)), float((scores[name] - scores["PyTorch"]).abs().max()))
            for name, run in runs.items()
        }


if __name__ == "__main__":
    program, source, data, folder = sys.argv[1:]
    Path(folder, "figures.json").write_text(json.dumps(globals()[program](source, Path(data), Path(folder))))
