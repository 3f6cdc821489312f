"""semdom's speed, each figure beside its reference. Run it on Linux, alone, with the models already downloaded.

findings  real findings a minute and peak memory, beside TextAttack
greedy    the greedy recipes, beside TextAttack's
start     five rows and `semdom try`, beside a bare transformers pipeline
linear    a scikit-learn victim on 1,000 rows and on 10,000, beside scoring them
commands  export, compare and the help pages, beside starting Python
audit     100 findings among 77 classes, beside the attack that found them
inputs    long texts, awkward texts and 150 classes, beside plain ones
api       a first and a second call in one process, beside a pipeline's
backends  the victim's forward passes, beside PyTorch and ONNX Runtime

Command seconds are the whole process's. Search seconds are the rows' alone, without loading, rules and the report.
"""

import random
import re
import sys
from argparse import Namespace
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from common import FINAL_ROWS, Row, folder_flags, public_rows, read_rows, report, write_rows
from reading import scores
from tasks import PEERS, WORD_SWAP_PEERS, Workspace, imported
from timing import Stopwatch, Timing

from semdom.api.run import Run
from semdom.files import read_json
from semdom.report.text import number, percent

PARTS = ("findings", "greedy", "start", "linear", "commands", "audit", "inputs", "api", "backends")
BIN, PROGRAMS = Path(sys.executable).parent, Path(__file__).with_name("programs.py")
OUR_FLAGS = {"typos": ["--edits=typos"], "default": [], "wording": ["--edits=wording"]}
WORDING_RIVALS = ("textfooler", "bert-attack")
NO_HELPER = "--edits=typos,surface,framing"
LINEAR_ROWS, AUDITED, INPUT_ROWS, MANY_CLASSES = (1000, 10_000), 100, 20, 150


def ratio(value: float | None, reference: float | None) -> str:
    return f"{value / reference:.2f}×" if value is not None and reference else "–"


def search_seconds(timing: Timing) -> float:
    return read_json(timing.out / "summary.json")["seconds"]


def results(timing: Timing) -> list[Row]:
    return read_rows(timing.out / "results.jsonl")


def queries(timing: Timing) -> int:
    return sum(row["queries"] for row in results(timing))


def broken(timing: Timing) -> int:
    return sum(row["status"] == "success" for row in results(timing))


def report_commands(title: str, timings: dict[str, Timing]) -> None:
    """The first is the reference."""
    reference = next(iter(timings.values())).seconds
    lines = [[name, each, ratio(each.seconds, reference), f"{each.megabytes:,.0f}"] for name, each in timings.items()]
    report(title, ["Command", "Seconds (range)", "Against the first", "Peak MB"], lines)


def _with_markup(text: str) -> str:
    words = text.split()
    link = '<a href="https://example.com/films?id={0}&amp;page=2" class="ref">{1}</a>&nbsp;<br/>'
    return " ".join(link.format(at, word) if at % 12 == 11 else word for at, word in enumerate(words))


def _with_more_classes(rows: Sequence[Row]) -> list[Row]:
    """Intents are split by whether the text says "I", until there are MANY_CLASSES."""
    intents = {row["label"] for row in rows}
    says_i = [bool(re.search(r"\bI\b", row["text"])) for row in rows]
    seen = {(row["label"], says) for row, says in zip(rows, says_i, strict=True)}
    divisible = sorted(intent for intent in intents if {(intent, True), (intent, False)} <= seen)
    split = divisible[: MANY_CLASSES - len(intents)]
    return [
        row | {"label": f"{row['label']}_personal"} if says and row["label"] in split else row
        for row, says in zip(rows, says_i, strict=True)
    ]


class Speed:
    def __init__(self, args: Namespace) -> None:
        self.args, self.space = args, Workspace(Path(args.data_dir), args.work, args.peer, args.split, args.rows)
        folder = args.work / "speed" / f"{args.split}{'-without-bfloat16' * args.without_bfloat16}"
        self.watch = Stopwatch(folder, args.without_bfloat16, args.again)

    def _sst2(self, count: int) -> tuple[str, Path]:
        return self.space.victim("sst2"), replace(self.space, count=count).rows("sst2")

    def _file(self, name: str, rows: Sequence[Row]) -> Path:
        return write_rows(self.watch.folder / "rows" / f"{name}.jsonl", rows)

    def _attack(self, name: str, victim: str, rows: Path, *flags: str, repeats: int = 1) -> Timing:
        words = [BIN / "semdom-attack", "--victim", victim, "--data", rows, *flags]
        return self.watch.time(name, lambda out: [*words, "--out", out], repeats)

    def _peer(self, recipe: str) -> Timing:
        return self.watch.time(f"{self.args.rows}/sst2-{recipe}", partial(self.space.peer_arguments, "sst2", recipe))

    def _program(self, program: str, victim: str, rows: Path, repeats: int = 1) -> Timing:
        words = [sys.executable, PROGRAMS, program, victim, rows]
        return self.watch.time(f"{program}-{rows.stem}", lambda out: [*words, out], repeats)

    def _command(self, name: str, *words: object) -> Timing:
        return self.watch.time(name, lambda out: words, self.args.repeats)

    def _precisions(self) -> dict[str, float]:
        read = {run: score for folder in self.args.reading for run, score in scores(folder).items()}
        found = {run.removeprefix("sst2-"): score.precision for run, score in read.items()}
        return found | {name: float(share) for name, share in (pair.split("=") for pair in self.args.precision)}

    def findings(self) -> None:
        precisions, timings = self._precisions(), {}
        for name in ("deepwordbug", "typos", "default", *WORDING_RIVALS, "wording"):
            if name in PEERS:
                timings[name] = self._peer(name)
            else:
                rows = self.args.rows
                timings[name] = self._attack(f"{rows}/sst2-{name}", *self._sst2(rows), *OUR_FLAGS[name])
        # Real findings a minute, of the search and of the command. A row counts once, however many kinds broke it.
        rates = {
            name: [60 * broken(each) * precisions[name] / seconds for seconds in (search_seconds(each), each.seconds)]
            for name, each in timings.items()
            if name in precisions
        }
        best_swaps = max(WORDING_RIVALS, key=lambda name: rates.get(name, [0.0]))
        references, lines = {"typos": "deepwordbug", "default": "deepwordbug", "wording": best_swaps}, []
        for name, each in timings.items():
            ours, theirs = rates.get(name, []), rates.get(references.get(name, ""), [])
            against = (
                f"{' / '.join(map(ratio, ours, theirs, strict=True))} {references[name]}" if ours and theirs else "–"
            )
            costs = [queries(each), f"{search_seconds(each):.1f} / {each.seconds:.1f}", f"{each.megabytes:,.0f}"]
            real = [percent(precisions.get(name)), " / ".join(map(number, ours)) or "–", against]
            lines.append([name, broken(each), *costs, *real])
        header = ["Attack", "Rows broken", "Queries", "Seconds", "Peak MB", "Precision", "Real a minute", "Against"]
        report(f"{self.args.rows} rows of SST-2. Each pair is of the search / of the whole command", header, lines)

    def greedy(self) -> None:
        rows, lines = self.args.rows, []
        for recipe in WORD_SWAP_PEERS:
            flags = [f"--recipe={recipe}", f"--neighbours={self.space.neighbours}"]
            pair = self._attack(f"{rows}/sst2-our-{recipe}", *self._sst2(rows), *flags), self._peer(recipe)
            searches, commands = list(map(search_seconds, pair)), [each.seconds for each in pair]
            line = [recipe, *(" / ".join(str(count(each)) for each in pair) for count in (broken, queries))]
            for ours, theirs in (searches, commands):
                line.append(f"{ours:.1f} / {theirs:.1f} ({ratio(theirs, ours)})")
            lines.append([*line, sum("timed_out" in row for row in results(pair[1]))])
        header = ["Recipe", "Rows broken", "Queries", "Search seconds", "Command seconds", "Their rows out of time"]
        report(f"{rows} rows of SST-2. Each pair is ours / TextAttack's", header, lines)

    def start(self) -> None:
        (victim, five), repeats = self._sst2(5), self.args.repeats
        sentence = read_rows(five)[0]["text"]
        timings = {
            "A bare pipeline, 200 texts": self._program("pipeline", *self._sst2(200), repeats),
            "semdom-attack, 5 rows": self._attack("five-rows", victim, five, repeats=repeats),
            "semdom try": self._command("try", BIN / "semdom", "try", "--victim", victim, "--", sentence),
        }
        report_commands("Starting, with DistilBERT on SST-2", timings)

    def _banking_rows(self, count: int) -> Path:
        """Training rows follow when the test rows run out."""
        rows = []
        for split in dict.fromkeys([self.args.split, "train"]):
            part = public_rows(self.space.data_dir, f"banking77_{split}")
            rows += random.Random(1).sample(part, len(part))
        return self._file(f"banking77-{count}", rows[:count])

    def _banking(self, count: int, edits: str, repeats: int = 1) -> Timing:
        name, victim = f"banking-{count}-{edits.partition('=')[2]}", self.space.victim("banking-linear")
        return self._attack(name, victim, self._banking_rows(count), edits, repeats=repeats)

    def linear(self) -> None:
        victim, lines = self.space.victim("banking-linear"), []
        for count, repeats in zip(LINEAR_ROWS, (self.args.repeats, 1), strict=True):
            bare = self._program("estimator", victim, self._banking_rows(count), repeats)
            ours = self._banking(count, NO_HELPER, repeats)
            helpers = ", ".join(Run(ours.out).summary["models"]) or "none"
            work = [f"{queries(ours):,}", number(search_seconds(ours)), ours, bare]
            lines.append([f"{count:,}", *work, f"{ours.megabytes:,.0f} / {bare.megabytes:,.0f}", helpers])
        header = ["Rows", "Queries", "Search seconds", "Command seconds", "Scoring the rows once", "Peak MB", "Helpers"]
        report(f"scikit-learn on banking77, {NO_HELPER}", header, lines)

    def commands(self) -> None:
        count, tool = LINEAR_ROWS[0], BIN / "semdom"
        first, second = (self._banking(count, edits).out for edits in (NO_HELPER, "--edits=typos"))
        time = partial(self.watch.time, repeats=self.args.repeats)
        timings = {"python -c pass": self._command("python", sys.executable, "-c", "pass")}
        for name in ("semdom", "semdom-attack", "semdom-train"):
            timings[f"{name} --help"] = self._command(f"{name}-help", BIN / name, "--help")
        timings |= {
            "semdom export --csv": time("export", lambda out: [tool, "export", first, "--csv", out / "rows.csv"]),
            "semdom compare": self._command("compare", tool, "compare", first, second),
            "semdom compare --out": time("page", lambda out: [tool, "compare", first, second, "--out", out / "a.html"]),
        }
        report_commands(f"Commands, on runs of {count:,} rows", timings)

    def audit(self) -> None:
        attack = self._attack("to-audit", self.space.victim("banking-linear"), self._banking_rows(AUDITED))
        run = Run(attack.out)
        found = [{**row, **finding} for row in run.rows() for finding in row["findings"]]
        drawn = random.Random(1).sample(found, min(AUDITED, len(found)))
        rows, classes = [row | {"id": at} for at, row in enumerate(drawn)], run.summary["task"]["classes"]
        folder = imported(rows, self.watch.folder / "audited", "drawn", classes).path
        audit = self._command("audit", BIN / "semdom", "audit", folder)
        timings = {f"semdom-attack, {AUDITED} rows": attack, f"semdom audit, {len(rows)} of its findings": audit}
        report_commands(f"The audit among {len(classes)} classes, with findings of every kind", timings)

    def _texts(self) -> dict[str, dict[str, list[str]]]:
        """Groups of inputs, whose first is the plain one."""
        name = "imdb_train" if self.args.split == "train" else "imdb_test_2000"
        reviews = [row["text"] for row in public_rows(self.space.data_dir, name)]
        random.Random(1).shuffle(reviews)
        plain = reviews[:INPUT_ROWS]
        news = [row["text"] for row in public_rows(self.space.data_dir, "ag_news_1000")]
        return {
            "reviews": {
                "plain": plain,
                "ten-in-one": [" ".join(reviews[10 * row : 10 * (row + 1)]) for row in range(INPUT_ROWS)],
                "no-full-stops": [re.sub(r"[.!?]", "", text) for text in plain],
                "markup": list(map(_with_markup, plain)),
            },
            "news": {
                "plain": [text for text in news if "lt;" not in text][:INPUT_ROWS],
                "markup": [text for text in news if "lt;" in text][:INPUT_ROWS],
            },
        }

    def inputs(self) -> None:
        """The victims are linear, so that what shows is semdom's own cost. Rows have no labels."""
        film = self.space.linear_victim("mr")
        groups = {
            group: {name: (film, texts) for name, texts in cases.items()} for group, cases in self._texts().items()
        }
        questions = [row["text"] for row in read_rows(self._banking_rows(5 * INPUT_ROWS))]
        training = _with_more_classes(public_rows(self.space.data_dir, "banking77_train"))
        groups["banking77"] = {
            "77-classes": (self.space.victim("banking-linear"), questions),
            f"{len({row['label'] for row in training})}-classes": (
                self.space.linear_victim("many", training),
                questions,
            ),
        }
        lines = []
        for group, cases in groups.items():
            reference = None
            for case, (victim, texts) in cases.items():
                name = f"{group}-{case}"
                timing = self._attack(name, victim, self._file(name, [{"text": text} for text in texts]))
                a_row, words = search_seconds(timing) / len(texts), sum(len(text.split()) for text in texts)
                reference = reference or a_row
                work = [len(texts), words // len(texts), queries(timing) // len(texts)]
                lines.append([group, case, *work, f"{a_row:.3f}", ratio(a_row, reference), timing])
        header = ["Texts", "Case", "Rows", "Words a row", "Queries a row", "Search seconds a row", "Against the first"]
        report("Long and awkward inputs, by default", [*header, "Command seconds"], lines)

    def api(self) -> None:
        calls = {
            "A bare pipeline, 200 texts": self._program("pipeline_twice", *self._sst2(200)),
            "semdom.attack, 5 rows": self._program("attack_twice", *self._sst2(5)),
            "semdom.try_text": self._program("try_twice", *self._sst2(2)),
        }
        lines = [
            [name, *(f"{seconds:.2f}" for seconds in read_json(each.out / "figures.json"))]
            for name, each in calls.items()
        ]
        report("From Python, given the victim's name", ["Call", "First, with imports: seconds", "Second"], lines)

    def backends(self) -> None:
        figures = read_json(self._program("backends", *self._sst2(self.args.rows)).out / "figures.json")
        lines = [[name, f"{speed:.0f}", f"{change:.0e}"] for name, (speed, change) in figures.items()]
        header = ["Float32 back end", "Texts a second (median of 3)", "Largest change of a score"]
        report(f"DistilBERT on {self.args.rows} rows of SST-2", header, lines)


def main() -> None:
    parser = folder_flags(__doc__)
    parser.add_argument("parts", nargs="+", choices=[*PARTS, "all"])
    parser.add_argument("--rows", type=int, default=FINAL_ROWS, help="of SST-2, for findings, greedy and backends")
    parser.add_argument("--split", choices=["test", "train"], default="test", help="profile and tune on train")
    parser.add_argument("--repeats", type=int, default=3, help="for the short commands, whose median is given")
    parser.add_argument("--reading", nargs="+", type=Path, default=[], help="read sheets of runs named sst2-ATTACK")
    parser.add_argument("--precision", nargs="+", default=[], metavar="ATTACK=SHARE", help="in place of --reading")
    parser.add_argument("--without-bfloat16", action="store_true", help="run as on a CPU that lacks it")
    parser.add_argument("--again", action="store_true", help="time anew what was timed before")
    args = parser.parse_args()
    speed = Speed(args)
    print(f"{speed.watch.machine()}\n")
    for part in PARTS if "all" in args.parts else args.parts:
        getattr(speed, part)()


if __name__ == "__main__":
    main()
