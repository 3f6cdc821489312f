"""The benchmark's tasks: their rows, their victims and the runs on them, all kept in one work folder."""

import pickle
import random
import shlex
import subprocess
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, NamedTuple

from common import FINAL_ROWS, Row, drawn, public_rows, read_rows, write_rows

import semdom
from semdom.api.run import Run
from semdom.files import read_json, replacing
from semdom.report.publish import publish
from semdom.runs.folder import RunFolder
from semdom.runs.textattack import import_rows

# Of the dev sets, the rows on which the greedy recipes are measured. They are left out of the final rows.
GREEDY_ROWS = 300
WORD_SWAP_PEERS = ("textfooler", "bert-attack", "bae", "pwws")
PEERS = ("deepwordbug", "pruthi", *WORD_SWAP_PEERS)
Split = Literal["test", "train", "greedy"]

_ENGLISH_BASE = "sentence-transformers/all-MiniLM-L6-v2"
_MULTILINGUAL_BASE = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
# The test and training files, where they are not NAME_test and NAME_train.
_FILES = {"sst2": ("sst2_dev", "sst2_train_sentences"), "snli": ("snli_dev", "snli_train_subset")}
# It comes as one file, which is split here.
_NEWS = "ag_news_1000"
_LOADER = """\
import pickle
from pathlib import Path

model = pickle.loads(Path(__file__).with_suffix(".pkl").read_bytes())
"""


class FineTuning(NamedTuple):
    folder: str
    base: str
    epochs: int
    # None is semdom-train's default.
    learning_rate: float | None = None


class Task(NamedTuple):
    data: str
    # A Hub id, a model to fine-tune, or None for the linear model.
    victim: str | FineTuning | None = None
    language: str = "en"


TASKS = {
    "news-linear": Task(_NEWS, None),
    "sst2": Task("sst2", "distilbert/distilbert-base-uncased-finetuned-sst-2-english"),
    "snli": Task("snli", "cross-encoder/nli-MiniLM2-L6-H768"),
    "banking-linear": Task("banking77"),
    "banking-transformer": Task("banking77", FineTuning("banking", _ENGLISH_BASE, 6, 2e-4)),
    "emotion": Task("tweet_emotion", FineTuning("emotion", _ENGLISH_BASE, 3, 1e-4)),
    "de-linear": Task("tweet_sentiment_de", None, "de"),
    "de-transformer": Task("tweet_sentiment_de", FineTuning("de", _MULTILINGUAL_BASE, 2), "de"),
    "es-linear": Task("tweet_sentiment_es", None, "es"),
    "es-transformer": Task("tweet_sentiment_es", FineTuning("es", _MULTILINGUAL_BASE, 2), "es"),
}


def train(folder: Path, *flags: str) -> Path:
    command = [sys.executable, "-m", "semdom.cli.train", *flags, f"--trainer.default_root_dir={folder}"]
    subprocess.run(command, check=True, stdout=sys.stderr)
    return folder


def _fit_linear(rows: Sequence[Row], script: Path) -> None:
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sklearn.linear_model import LogisticRegression
    from sklearn.pipeline import make_pipeline

    model = make_pipeline(TfidfVectorizer(sublinear_tf=True), LogisticRegression(alpha=0.05, max_iter=1000))
    model.fit([row["text"] for row in rows], [row["label"] for row in rows])
    with replacing(script.with_suffix(".pkl")) as partial:
        partial.write_bytes(pickle.dumps(model))
    with replacing(script) as partial:  # last, as it marks the model as whole
        partial.write_text(_LOADER)


def imported(
    rows: Sequence[Any], out: Path, source: str, labels: Sequence[str] = (), seconds: float | None = None
) -> Run:
    """Findings that were made elsewhere, as a run folder."""
    publish(RunFolder(out), import_rows(rows, out, source, labels, seconds))
    return Run(out)


@dataclass(frozen=True)
class Workspace:
    data_dir: Path
    work: Path
    peer_command: str | None = None
    split: Split = "test"
    count: int = FINAL_ROWS
    draw: int = 1

    @property
    def neighbours(self) -> Path:
        return self.data_dir / "counterfitted_neighbours_top8.jsonl.gz"

    @property
    def _suffix(self) -> str:
        """Keeps all other rows and their runs apart from the final ones."""
        rows = "" if (self.split, self.count) == ("test", FINAL_ROWS) else f"-{self.split}-{self.count}"
        return rows if self.draw == 1 else f"{rows}-draw-{self.draw}"

    def all_rows(self, data: str, training: bool) -> list[Row]:
        if data == _NEWS:
            rows = random.Random(0).sample(public_rows(self.data_dir, _NEWS), 1000)
            return rows[FINAL_ROWS:] if training else rows[:FINAL_ROWS]
        return public_rows(self.data_dir, _FILES.get(data, (f"{data}_test", f"{data}_train"))[training])

    def sample(self, data: str) -> list[Row]:
        """Fewer rows than the final ones are the first of those."""
        rows = self.all_rows(data, training=self.split == "train")
        if data in _FILES and self.split != "train":
            order = list(range(len(rows)))
            random.Random(1).shuffle(order)
            if self.split == "greedy":
                return [rows[at] for at in order[:GREEDY_ROWS]][: self.count]
            rows = [rows[at] for at in sorted(order[GREEDY_ROWS:])]
        return drawn(rows, self.count, self.draw)

    def rows(self, task: str) -> Path:
        data = TASKS[task].data
        return write_rows(self.work / "rows" / f"{data}{self._suffix}.jsonl", self.sample(data))

    def linear_victim(self, name: str, rows: Sequence[Row] | None = None) -> str:
        """Fitted to `rows`, or else to the training rows of the data set `name`."""
        script = self.work / "linear" / f"{name}.py"
        if not script.exists():
            _fit_linear(rows or self.all_rows(name, training=True), script)
        return f"{script}:model"

    def victim(self, task: str) -> str:
        """As --victim takes it. It is trained if the work folder lacks it."""
        data, victim, _ = TASKS[task]
        if victim is None:
            return self.linear_victim(data)
        if isinstance(victim, str):
            return victim
        folder = self.work / "models" / victim.folder
        if not (folder / "victim").exists():
            flags = {
                "task": "classifier",
                "model.backbone": victim.base,
                "model.learning_rate": victim.learning_rate,
                "data.train": self.data_dir / f"{data}_train.jsonl.gz",
                "data.epochs": victim.epochs,
                "data.held_out": 200,
                "data.max_length": 96,
            }
            train(folder, *(f"--{name}={value}" for name, value in flags.items() if value is not None))
        return str(folder / "victim")

    def run_folder(self, task: str, name: str) -> Path:
        return self.work / f"runs{self._suffix}" / f"{task}-{name}"

    def attack(self, task: str, name: str, victim: Any = None, **settings: Any) -> Run:
        out = self.run_folder(task, name)
        if (out / "summary.json").exists():
            return Run(out)
        return semdom.attack(victim or self.victim(task), self.rows(task), out, progress=False, **settings)

    def peer_arguments(self, task: str, recipe: str, out: Path) -> list[str]:
        if not self.peer_command:
            raise SystemExit(f"TextAttack's {recipe} needs --peer. Run benchmarks/peer_setup.sh, which prints it.")
        flags = {"recipe": recipe, "victim": self.victim(task), "data": self.rows(task), "out": out}
        flags |= {"neighbours": self.neighbours} if recipe == "textfooler" else {}
        return [*shlex.split(self.peer_command), *(f"--{name}={value}" for name, value in flags.items())]

    def peer(self, task: str, recipe: str, name: str | None = None) -> Run:
        """TextAttack's run, imported so that it can be audited and compared."""
        raw, out = self.work / f"peers{self._suffix}" / f"{task}-{recipe}", self.run_folder(task, name or recipe)
        if not (raw / "summary.json").exists():
            subprocess.run(self.peer_arguments(task, recipe, raw), check=True, stdout=sys.stderr)
        if (out / "summary.json").exists():
            return Run(out)
        seconds = read_json(raw / "summary.json")["seconds"]
        return imported(read_rows(raw / "results.jsonl"), out, recipe, seconds=seconds)
