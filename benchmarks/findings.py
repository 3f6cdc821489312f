"""Attack the benchmark's tasks with semdom and with TextAttack. reading.py then tells which findings are real.

The runs are WORK/runs/TASK-ATTACK. Finished ones are kept as they are, so delete them after a change to semdom.
"""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from common import FINAL_ROWS, folder_flags, proportion, report
from tasks import PEERS, TASKS, Workspace

import semdom
from semdom.api.run import Run
from semdom.report.text import number
from semdom.victims.loading import load_victim

OURS: dict[str, dict[str, Any]] = {
    "default": {},
    "typos": {"edits": "typos"},
    "wording": {"edits": "wording"},
    "label-only": {},
}
USUAL = ("default", "wording", "label-only", "deepwordbug", "pruthi", "textfooler", "bert-attack")
IN_ANY_LANGUAGE = ("default", "typos", "label-only", "deepwordbug", "pruthi")


def labels_only(source: str) -> Callable[[Sequence[Any]], list[str]]:
    victim = load_victim(source)

    def top_labels(inputs: Sequence[Any]) -> list[str]:
        answers = victim([(each,) if isinstance(each, str) else tuple(each) for each in inputs])
        return [max(answer.scores, key=answer.scores.__getitem__) for answer in answers]

    return top_labels


def run_attack(space: Workspace, task: str, attack: str) -> Run:
    if attack in PEERS:
        return space.peer(task, attack)
    victim = labels_only(space.victim(task)) if attack == "label-only" else None
    return space.attack(task, attack, victim, **OURS[attack])


def main() -> None:
    parser = folder_flags(__doc__)
    parser.add_argument("--tasks", nargs="+", choices=TASKS, default=list(TASKS))
    parser.add_argument("--attacks", nargs="*", choices=[*OURS, *PEERS], default=USUAL)
    parser.add_argument("--rows", type=int, default=FINAL_ROWS)
    parser.add_argument("--draw", type=int, default=1, help="2 takes rows that 1 did not, and so on")
    parser.add_argument("--split", choices=["test", "train"], default="test", help="tune on train; test is read once")
    parser.add_argument("--audit", action="store_true", help="add semdom's verdicts, for `reading.py audit`")
    parser.add_argument("--checkpoint", help="adds wording with this proposer, as the attack `cycled`")
    parser.add_argument("--rewriter", help="adds wording by this chat server, as the attack `rewritten`")
    parser.add_argument("--rewordings", help="the same from a file, or where the rewriter's are kept")
    args = parser.parse_args()
    others = {"cycled": ("checkpoint",), "rewritten": ("rewriter", "rewordings")}
    for name, flags in others.items():
        if given := {flag: getattr(args, flag) for flag in flags if getattr(args, flag)}:
            OURS[name], args.attacks = OURS["wording"] | given, [*args.attacks, name]
    space, lines = Workspace(Path(args.data_dir), args.work, args.peer, args.split, args.rows, args.draw), []
    for task in args.tasks:
        for attack in args.attacks:
            if TASKS[task].language != "en" and attack not in IN_ANY_LANGUAGE:
                continue
            run = run_attack(space, task, attack)
            if args.audit and "audit" not in run.summary:
                run = semdom.audit(run, progress=False)
            metrics = run.metrics
            broken = proportion(metrics["success"], metrics["attacked"])
            lines.append([task, attack, metrics["attacked"], broken, number(metrics["mean_queries"]), run.path])
    report("Findings, before any reading", ["Task", "Attack", "Attacked", "Broken", "Queries a row", "Run"], lines)


if __name__ == "__main__":
    main()
