"""Rows, models and output shared by the benchmarks. Each script resumes from its --work folder."""

import argparse
import json
import random
import shlex
import subprocess
import sys
from functools import lru_cache
from pathlib import Path

from semdom.judging.judges import Judges

import semdom
from semdom.data.examples import load_examples
from semdom.files import read_json
from semdom.judging.audit import add_audit
from semdom.report.publish import publish
from semdom.report.tables import Table
from semdom.report.text import percent
from semdom.runs.folder import RunFolder
from semdom.runs.imports import import_rows

DOCS = Path(__file__).resolve().parent.parent / "docs"
DISTILBERT = "distilbert/distilbert-base-uncased"
VICTIMS = {
    "sst2": "distilbert/distilbert-base-uncased-finetuned-sst-2-english",
    "snli": "cross-encoder/nli-MiniLM2-L6-H768",
}
HELD_OUT = 300


def arguments(description, *parts):
    parser = argparse.ArgumentParser(description=description)
    if parts:
        parser.add_argument("part", choices=parts)
    parser.add_argument("--data-dir", required=True, help="the data files that docs/benchmarks.md lists")
    parser.add_argument("--work", type=Path, required=True)
    parser.add_argument("--grid", type=Path, help="the small grid's --out folder, for its trained models")
    parser.add_argument("--peer", help="the command that runs a TextAttack recipe")
    args = parser.parse_args()
    args.work.mkdir(parents=True, exist_ok=True)
    args.neighbours = str(Path(args.data_dir) / "counterfitted_neighbours_top8.jsonl.gz")
    return args


def held_out_rows(args, task, count=HELD_OUT):
    """A file of the first rows of a seeded shuffle of the dev set. Tuning used only rows after the 300th."""
    rows, columns, _ = load_examples(task, split="dev", data_dir=args.data_dir)
    random.Random(1).shuffle(rows)
    return write_rows(args.work / f"{task}-{count}.jsonl", rows[:count], columns)


def write_rows(path, rows, columns):
    records = (dict(zip(columns, row.fields, strict=True)) | {"label": row.label} for row in rows)
    path.write_text("".join(json.dumps(record) + "\n" for record in records))
    return path


def remembered(model):
    """For untimed runs that ask much the same."""
    answers = {}

    def ask(items):
        new = {str(item): item for item in items if str(item) not in answers}
        answers.update(zip(new, model(list(new.values())) if new else [], strict=True))
        return [answers[str(item)] for item in items]

    return ask


@lru_cache(maxsize=1)
def _judges(classes):
    judges = Judges(classes)
    judges.label, judges.meaning, judges.fluency = map(remembered, (judges.label, judges.meaning, judges.fluency))
    return judges


def attack(args, task, name, count=HELD_OUT, victim=None, **settings):
    rows, out = held_out_rows(args, task, count), args.work / f"{task}-{count}-{name}"
    return semdom.attack(victim or VICTIMS[task], rows, out, progress=False, **settings)


def peer(args, task, recipe):
    """TextAttack's run on the held-out rows, as a run folder."""
    raw, out = args.work / f"peer-{task}-{recipe}", args.work / f"{task}-textattack-{recipe}"
    if not (raw / "summary.json").exists():
        flags = [
            "--recipe",
            recipe,
            "--victim",
            VICTIMS[task],
            "--data",
            held_out_rows(args, task),
            "--out",
            raw,
        ]
        subprocess.run([*shlex.split(args.peer), *flags], check=True)
    if not (out / "summary.json").exists():
        rows = map(json.loads, (raw / "results.jsonl").read_text().splitlines())
        publish(RunFolder(out), import_rows(rows, out, recipe, (), read_json(raw / "summary.json")["seconds"]))
    return semdom.Run(out)


def train(folder, *flags):
    command = [sys.executable, "-m", "semdom.cli.train", *flags, f"--trainer.default_root_dir={folder}"]
    subprocess.run(command, check=True)
    return folder


def audited(run):
    if "audit" not in run.summary:
        add_audit(run.folder, _judges(tuple(run.summary["classes"])))
    return semdom.Run(run.path)


def rate(run, name="asr"):
    return percent(run.metrics[name], run.metrics[f"{name}_interval"])


def seconds_a_row(run):
    return run.summary["seconds"] / run.metrics["attacked"]


def report(name, header, rows):
    """Put a table in its place in the docs."""
    text = Table(name, name, header, rows).markdown()
    page = DOCS / ("speed.md" if name.startswith("speed") else "benchmarks.md")
    before, mark, rest = page.read_text().partition(f"<!-- {name} -->\n")
    page.write_text(before + mark + text + rest[rest.index("<!-- end -->") :])
    print(text)
