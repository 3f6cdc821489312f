"""The top rules of banking77's linear victim on its whole test set, each confirmed outside semdom."""

import re
import runpy
from pathlib import Path
from typing import Any

from common import folder_flags, proportion, report, write_rows
from tasks import Workspace

import semdom

_FEWEST_ROWS, _SHOWN = 20, 10


def by_hand(rule: Any, text: str) -> str:
    """The rule as its words read. The victim ignores case and punctuation."""
    if rule["place"] == "anywhere":
        return re.sub(rf"(?i)(?<![\w']){re.escape(rule['old'])}(?![\w'])", rule["new"], text, count=1)
    return f"{rule['new']} {text}" if rule["place"] == "start" else f"{text} {rule['new']}"


def main() -> None:
    parser = folder_flags(__doc__)
    parser.add_argument("--edits", default="typos,surface,framing")
    args = parser.parse_args()
    space = Workspace(Path(args.data_dir), args.work)
    rows, victim = space.all_rows("banking77", training=False), space.linear_victim("banking77")
    data = write_rows(args.work / "rows/banking77-whole.jsonl", rows)
    run = semdom.attack(victim, data, args.work / "rules", edits=args.edits, progress=False)
    model = runpy.run_path(victim.rpartition(":")[0])["model"]
    lines = []
    for rule in [rule for rule in run.summary["rules"] if rule["rows"] >= _FEWEST_ROWS][:_SHOWN]:
        tried = [rows[number] for number in rule["tried"]]
        answers = model.predict([by_hand(rule, row["text"]) for row in tried])
        broken = sum(answer != row["label"] for answer, row in zip(answers, tried, strict=True))
        lines.append([rule["text"], rule["rows"], rule["hits"], broken, proportion(rule["hits"], rule["rows"])])
    report(
        f"Rules, from {run.summary['rule_queries']:,} queries",
        ["Rule", "Rows", "Broken", "Outside semdom", "Rate"],
        lines,
    )


if __name__ == "__main__":
    main()
