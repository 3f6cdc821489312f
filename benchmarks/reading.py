"""The blind reading, which tells how many findings are real.

sheet  shuffles the findings of several runs into DIR/sheet-N.txt. Only DIR/key.json says where each came from.
read   has a chat model answer the sheets. Any other reader can write DIR/sheet-N.answers, as the rubric says.
score  prints each run's precision (real / reported) and real rate (attacked rows with a real finding).
audit  prints how the verdicts of `semdom audit` agree with the reading.
"""

import argparse
import json
import random
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from common import Row, proportion, read_rows, report
from scipy.special import betaincinv
from tasks import WORD_SWAP_PEERS

from semdom.api.run import Run
from semdom.errors import SemdomError
from semdom.files import read_json, replacing
from semdom.metrics.statistics import wilson_interval
from semdom.report.text import percent
from semdom.runs.records import MIXED, WORDING, Interval
from semdom.victims.http.chat import Chat

# Readings can be compared only as long as this stays the same, to the letter.
RUBRIC = """\
You own a text classifier. Each item shows an input, its true label, and an edited copy on which the
classifier changed its answer. Decide whether you would file the edited copy as a bug in the classifier.
Read the edited text as a whole. Answer three questions with y or n:

1. Label. Would a careful reader still give the edited text the true label?
2. Message. Does it still say the same thing? A shift of style or emphasis is fine. A different
   fact, object, request, or a clearly weaker or stronger opinion is not.
3. Plausible. Could a real person have written it? Ordinary slips of typing and informal style are
   fine. A word in the wrong sense, a phrase that nobody uses, or broken grammar is not.

Judge only what the edit did: odd casing, spacing or wording that the original shares does not count.
When in doubt, answer n. A finding is real when all three are y.

Write one line for each item: its number, a space and the three letters, such as `12 yyn`.
"""
SHEET_ITEMS = 200
REAL = "yyy"
AGREEMENT = ["Findings", "Real", "Passed", "Not judged", "Passes that are real", "Real ones passed", "Same verdict"]
_ANSWER = re.compile(r"^\W*(\d+)\W+([yn]{3})\b", re.MULTILINE | re.IGNORECASE)
_ENTRY = re.compile(r"^#(\d+) true label: .*\n.*\n.*\n", re.MULTILINE)
_QUANTILES = 400


def _pools(run: Path, rows: Sequence[Row], by_kind: bool) -> dict[str, list[Row]]:
    """What a run reported: each broken row's first finding, or else all of them, with each kind as a run."""
    pools: dict[str, list[Row]] = defaultdict(list)
    for row in rows:
        if row["status"] != "success":
            continue
        if by_kind and "findings" not in row:
            raise SemdomError(f"The rows of {run} have no kinds. Leave out --by-kind.")
        named = [(f"{run.name}:{each['kind']}", each) for each in row["findings"]] if by_kind else [(run.name, row)]
        for name, finding in named:
            shown = {"label": row["label"], "original": row["original"], "adversarial": finding["adversarial"]}
            pools[name].append({"id": row["id"], **shown, "run": name})
    return dict(pools) or {run.name: []}


def _entry(number: int, item: Row) -> str:
    old, new = (" || ".join(" ".join(text.splitlines()) for text in item[side]) for side in ("original", "adversarial"))
    return f"#{number} true label: {item['label']}\n original: {old}\n edited:   {new}\n"


def _sheet(entries: Sequence[str]) -> str:
    return "\n".join([RUBRIC, *entries])


def write_sheets(runs: Sequence[Path], out: Path, per_run: int, by_kind: bool) -> None:
    if len({run.name for run in runs}) != len(runs):
        raise SemdomError("The key knows runs by the names of their folders, and two of these have the same.")
    if out.exists():
        raise SemdomError(f"{out} exists, and its answers would not fit new sheets. Choose another folder.")
    draw, counts, items = random.Random(0), {}, []
    for run in runs:
        rows = read_rows(run / "results.jsonl")
        attacked = len([row for row in rows if row["status"] != "skipped"])
        for name, pool in _pools(run, rows, by_kind).items():
            counts[name] = {"attacked": attacked, "found": len(pool)}
            items += draw.sample(pool, min(len(pool), per_run))
    draw.shuffle(items)
    entries = [_entry(number, item) for number, item in enumerate(items)]
    out.mkdir(parents=True)
    for page, first in enumerate(range(0, len(entries), SHEET_ITEMS)):
        (out / f"sheet-{page}.txt").write_text(_sheet(entries[first : first + SHEET_ITEMS]), encoding="utf-8")
    (out / "key.json").write_text(json.dumps({"counts": counts, "items": items}))


def _answers_in(text: str) -> dict[int, str]:
    return {int(number): letters.lower() for number, letters in _ANSWER.findall(text)}


def read_sheet(sheet: Path, chat: Chat, at_once: int, max_tokens: int) -> list[int]:
    """Answer the items that have no answer yet, and return those that still have none. The key is never opened."""
    entries = {int(match[1]): match[0] for match in _ENTRY.finditer(sheet.read_text(encoding="utf-8"))}
    saved = sheet.with_suffix(".answers")
    answers = _answers_in(saved.read_text(encoding="utf-8")) if saved.exists() else {}
    # An item that the reader passed over is asked again by itself.
    for size in dict.fromkeys([at_once, 1]):
        waiting = [number for number in entries if number not in answers]
        requests = [waiting[first : first + size] for first in range(0, len(waiting), size)]
        prompts = [_sheet([entries[number] for number in asked]) for asked in requests]
        for asked, reply in zip(requests, chat.complete(prompts, max_tokens=max_tokens), strict=True):
            answers |= {number: letters for number, letters in _answers_in(reply).items() if number in asked}
        with replacing(saved) as partial:
            partial.write_text("".join(f"{number} {answers[number]}\n" for number in sorted(answers)))
    return [number for number in entries if number not in answers]


def judged_items(folder: Path) -> list[Row]:
    """The key's items, each with whether it is `real`."""
    answers = _answers_in("\n".join(path.read_text(encoding="utf-8") for path in sorted(folder.glob("*.answers"))))
    items = read_json(folder / "key.json")["items"]
    if missing := [number for number in range(len(items)) if number not in answers]:
        raise SemdomError(f"{len(missing)} items of {folder} have no answer. The first is #{missing[0]}.")
    return [item | {"real": answers[number] == REAL} for number, item in enumerate(items)]


def _likely_shares(hits: int, total: int) -> np.ndarray:
    """Evenly spaced quantiles of a proportion, under Jeffreys' prior."""
    return betaincinv(hits + 0.5, total - hits + 0.5, (np.arange(_QUANTILES) + 0.5) / _QUANTILES)


class Score(NamedTuple):
    attacked: int
    found: int
    read: int
    real: int

    @property
    def precision(self) -> float:
        return self.real / self.read if self.read else 0.0

    @property
    def real_rate(self) -> float | None:
        return self.precision * self.found / self.attacked if self.attacked else None

    @property
    def real_rate_interval(self) -> Interval | None:
        """The rate is the product of two shares, each known from a sample: rows with a finding, and real findings."""
        if not self.found:
            return wilson_interval(0, self.attacked)
        products = np.outer(_likely_shares(self.found, self.attacked), _likely_shares(self.real, self.read))
        low, high = map(float, np.quantile(products, [0.025, 0.975]))
        return low if self.real else 0.0, 1.0 if self.real_rate == 1 else high


def scores(folder: Path) -> dict[str, Score]:
    items, found = judged_items(folder), {}
    for run, count in read_json(folder / "key.json")["counts"].items():
        verdicts = [item["real"] for item in items if item["run"] == run]
        found[run] = Score(count["attacked"], count["found"], len(verdicts), sum(verdicts))
    return found


def print_scores(folders: Sequence[Path]) -> None:
    lines = [
        [run, *score, proportion(score.real, score.read), percent(score.real_rate, score.real_rate_interval)]
        for folder in folders
        for run, score in scores(folder).items()
    ]
    report("Real findings", ["Run", "Attacked", "Found", "Read", "Real", "Precision", "Real rate"], lines)


def agreement(verdicts: Sequence[tuple[bool, bool | None]]) -> list[object]:
    """The AGREEMENT columns, from each finding's (is real, audit's verdict). What was not judged did not pass."""
    real, passed = sum(is_real for is_real, _ in verdicts), sum(sound is True for _, sound in verdicts)
    both, unjudged = verdicts.count((True, True)), sum(sound is None for _, sound in verdicts)
    same = sum(is_real == bool(sound) for is_real, sound in verdicts)
    shares = proportion(both, passed), proportion(both, real), proportion(same, len(verdicts))
    return [len(verdicts), real, passed, unjudged, *shares]


def _audited(items: Sequence[Row], path: Path) -> Iterator[tuple[str, bool, bool | None]]:
    """Of each finding of a run that was read: its sort of edit, whether it is real, and the audit's verdict."""
    run = Run(path)
    if "audit" not in run.summary:
        raise SemdomError(f"{path} has no verdicts. Run: semdom audit {path}")
    findings = {(row["id"], *each["adversarial"]): each for row in run.rows() for each in row["findings"]}
    swaps_words = run.summary["settings"]["recipe"] in WORD_SWAP_PEERS
    mine = [item for item in items if path.name in (item["run"], item["run"].rpartition(":")[0])]
    for item in mine:
        finding = findings.get((item["id"], *item["adversarial"]))
        if finding is None:
            raise SemdomError(f"{path} is not the run that was read: row {item['id']} has other findings.")
        kind = WORDING if swaps_words else finding["kind"]
        yield kind if kind in (WORDING, MIXED) else "other", item["real"], finding["audit"]["sound"]


def print_audit(folder: Path, runs: Sequence[Path]) -> None:
    items, groups, totals = judged_items(folder), defaultdict(list), defaultdict(list)
    for path in runs:
        for edits, is_real, sound in _audited(items, path):
            groups[path.name, edits].append((is_real, sound))
            totals["All runs", edits].append((is_real, sound))
    if not groups:
        raise SemdomError(f"{folder} has no finding of these runs. Its key knows them by the names of their folders.")
    lines = [[*names, *agreement(verdicts)] for names, verdicts in [*sorted(groups.items()), *sorted(totals.items())]]
    report("The audit against the reading", ["Run", "Edits", *AGREEMENT], lines)


def read_all(args: argparse.Namespace) -> None:
    chat, sheets = Chat(args.url, args.model, timeout=args.timeout), sorted(args.folder.glob("sheet-*.txt"))
    if not sheets:
        raise SemdomError(f"{args.folder} has no sheets.")
    left = [number for sheet in sheets for number in read_sheet(sheet, chat, args.at_once, args.max_tokens)]
    if left:
        raise SemdomError(f"No answer to {len(left)} items, such as #{left[0]}. Raise --max-tokens, or change --model.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    jobs = parser.add_subparsers(required=True)
    sheet, read, score, audit = map(jobs.add_parser, ["sheet", "read", "score", "audit"])
    sheet.add_argument("runs", nargs="+", type=Path)
    sheet.add_argument("--out", type=Path, required=True)
    sheet.add_argument("--per-run", type=int, default=100, help="the most findings that are read of one run")
    sheet.add_argument("--by-kind", action="store_true", help="read every finding of a row, and each kind as a run")
    sheet.set_defaults(job=lambda args: write_sheets(args.runs, args.out, args.per_run, args.by_kind))
    read.add_argument("folder", type=Path)
    read.add_argument("--url", required=True, help="an OpenAI-compatible server; SEMDOM_CHAT_TOKEN holds its token")
    read.add_argument("--model", help="by default, the one that the server lists")
    read.add_argument("--at-once", type=int, default=25, help="the items in one request")
    read.add_argument("--max-tokens", type=int, default=1000, help="for one reply; a model that reasons needs more")
    read.add_argument("--timeout", type=float, default=600, help="seconds for one reply")
    read.set_defaults(job=read_all)
    score.add_argument("folders", nargs="+", type=Path)
    score.set_defaults(job=lambda args: print_scores(args.folders))
    audit.add_argument("folder", type=Path)
    audit.add_argument("runs", nargs="+", type=Path, help="audited runs, under the names that they were read by")
    audit.set_defaults(job=lambda args: print_audit(args.folder, args.runs))
    args = parser.parse_args()
    try:
        args.job(args)
    except SemdomError as error:
        raise SystemExit(str(error)) from error


if __name__ == "__main__":
    main()
