"""Speed beside TextAttack and ONNX Runtime, and of the engine and the commands. Run each part alone on the machine."""

import json
import os
import shlex
import shutil
import statistics
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import torch
import transformers
from common import VICTIMS, arguments, report, write_rows

import semdom
from semdom.data.examples import load_examples, sample
from semdom.files import read_json
from semdom.models.batching import length_batches
from semdom.victims.loading import load_victim

BIN = Path(sys.executable).parent


def fresh(args, name):
    shutil.rmtree(args.work / name, ignore_errors=True)
    return args.work / name


def rows_of(args, name, count, split=None):
    return sample(load_examples(name, split=split, data_dir=args.data_dir).rows, count, seed=7)


def peers(args):
    lines = []
    for name, count, budget in (("sst2", 8, 75), ("imdb", 3, 150)):
        data = write_rows(args.work / f"speed-{name}.jsonl", rows_of(args, name, count), ["text"])
        settings = {"recipe": "textfooler", "budget": budget}
        ours = semdom.attack(VICTIMS["sst2"], data, fresh(args, "speed"), neighbours=args.neighbours, **settings)
        line = [name, count, budget, f"{ours.summary['seconds']:.1f}"]
        for stock in ([], ["--stock"]):
            out = fresh(args, "speed-peer")
            flags = settings | {"victim": VICTIMS["sst2"], "data": data, "out": out}
            subprocess.run([*shlex.split(args.peer), *(f"--{k}={v}" for k, v in flags.items()), *stock], check=True)
            seconds = read_json(out / "summary.json")["seconds"]
            line.append(f"{seconds:.1f} ({seconds / ours.summary['seconds']:.1f}×)")
        lines.append(line)
    report("speed-peers", ["Data", "Rows", "Budget", "Seconds: ours", "TextAttack, tightly padded", "Stock"], lines)


def backends(args):
    import onnxruntime

    texts = [row.fields[0] for row in rows_of(args, "sst2", 400)]
    victim = load_victim(VICTIMS["sst2"])
    stock = transformers.AutoModelForSequenceClassification.from_pretrained(VICTIMS["sst2"]).eval()
    tokenizer, exported = victim.runner.tokenizer, args.work / "victim.onnx"
    example = dict(tokenizer(texts[:2], padding=True, return_tensors="pt", return_token_type_ids=False))
    axes = {name: {0: "rows", 1: "tokens"} for name in example}
    torch.onnx.export(stock, (), exported, kwargs=example, input_names=list(example), dynamic_axes=axes, dynamo=False)
    session = onnxruntime.InferenceSession(exported, providers=["CPUExecutionProvider"])

    def sorted_batches(forward):
        ids = tokenizer(texts)["input_ids"]
        answers = np.zeros(len(texts))
        for rows in length_batches(list(map(len, ids)), 1024, 0.0):
            batch = np.array([ids[row] for row in rows])
            logits = torch.as_tensor(forward(batch, np.ones_like(batch)))
            answers[rows] = logits.softmax(dim=1)[:, 1]
        return answers

    runs = {
        "PyTorch": lambda: sorted_batches(lambda ids, mask: stock(torch.tensor(ids), torch.tensor(mask)).logits),
        "ONNX Runtime": lambda: sorted_batches(
            lambda ids, mask: session.run(None, {"input_ids": ids, "attention_mask": mask})[0]
        ),
        "semdom": lambda: np.array([answer["positive"] for answer in victim([(text,) for text in texts])]),
    }
    lines, reference = [], None
    for name, run in runs.items():
        speeds = []
        for _ in range(3):
            started = time.perf_counter()
            with torch.inference_mode():
                answers = run()
            speeds.append(len(texts) / (time.perf_counter() - started))
        reference = answers if reference is None else reference
        spread = f"{statistics.median(speeds):.0f} ({min(speeds):.0f}–{max(speeds):.0f})"
        lines.append([name, spread, f"{abs(answers - reference).max():.0e}"])
    report("speed-backends", ["Float32 back end", "Texts a second (range of 3)", "Largest change of a score"], lines)


def free_victim(texts):
    """Costs nothing, and is seldom fooled, so that rows use their budget."""
    scores = [0.7 + len(text) % 7 / 100 - 0.4 * ("movie" in text) for text in texts]
    return [[score, 1 - score] for score in scores]


def measured(*command):
    """A command's seconds and peak megabytes."""
    started = time.perf_counter()
    child = subprocess.Popen(list(map(str, command)), stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(child.pid, 0)
    assert os.waitstatus_to_exitcode(status) == (2 if "--wrong" in command else 0), command
    return time.perf_counter() - started, usage.ru_maxrss / 1024


def scaling(args):
    pool = [row.fields[0] for split in ("train", "test", "validation") for row in rows_of(args, "mr", None, split)]
    np.random.default_rng(7).shuffle(pool)
    lines = []
    sizes = [("pwws", 1000, 1), ("pwws", 10_000, 1), ("pwws", 1000, 10), ("semdom", 10, 10), ("semdom", 10, 100)]
    for recipe, count, sentences in sizes:
        data, out = args.work / "scaling.jsonl", fresh(args, f"scaling-{recipe}-{count}-{sentences}")
        texts = (" ".join(pool[sentences * row : sentences * (row + 1)]) for row in range(count))
        data.write_text("".join(json.dumps({"text": text}) + "\n" for text in texts))
        flags = ["--victim", f"{__file__}:free_victim", "--data", data, "--out", out, "--recipe", recipe]
        seconds, megabytes = measured(BIN / "semdom-attack", *flags)
        run = semdom.Run(out)
        queries, attack = sum(row["queries"] for row in run.rows()), run.summary["seconds"]
        figures = [f"{attack:.1f}", f"{queries / attack:,.0f}", f"{seconds:.1f}", f"{megabytes:,.0f}"]
        lines.append([recipe, f"{count:,}", sentences, f"{queries:,}", *figures])
    header = ["Recipe", "Rows", "Sentences a row", "Queries", "Attack seconds", "Queries a second"]
    report("speed-scaling", [*header, "Command seconds", "Peak MB"], lines)


def commands(args):
    """After `scaling`, whose largest run it uses."""
    data = write_rows(args.work / "five.jsonl", rows_of(args, "sst2", 5), ["text"])
    large, small, tool = args.work / "scaling-pwws-10000-1", fresh(args, "five"), BIN / "semdom"
    call = f"import semdom; semdom.attack({VICTIMS['sst2']!r}, {str(data)!r}, {str(fresh(args, 'five-api'))!r})"
    timed = {
        "semdom-attack --help": [BIN / "semdom-attack", "--help"],
        "semdom-attack, a wrong flag": [BIN / "semdom-attack", "--wrong"],
        "semdom --help": [tool, "--help"],
        "semdom, a wrong flag": [tool, "--wrong"],
        "semdom-train --help": [BIN / "semdom-train", "--help"],
        "semdom-attack, 5 rows": [BIN / "semdom-attack", "--victim", VICTIMS["sst2"], "--data", data, "--out", small],
        "semdom.attack, 5 rows": [sys.executable, "-c", call],
        "semdom audit, 5 rows": [tool, "audit", small],
        "semdom quality, 5 rows": [tool, "quality", small],
        "semdom replay, 10,000 rows": [tool, "replay", large, "--victim", f"{__file__}:free_victim"],
        "semdom export, 10,000 rows": [tool, "export", large, "--csv", args.work / "large.csv"],
        "semdom compare, 10,000 rows": [tool, "compare", large, small, "--out", args.work / "large.html"],
    }
    report("speed-commands", ["Command", "Seconds"], [[name, f"{measured(*c)[0]:.1f}"] for name, c in timed.items()])


if __name__ == "__main__":
    args = arguments(__doc__, "peers", "backends", "scaling", "commands")
    globals()[args.part](args)
