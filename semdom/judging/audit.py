"""Adding a judge's verdicts to a run. They are saved as they come, so that an audit resumes."""

import json
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from itertools import islice
from typing import Any, Protocol

from semdom.data.examples import fingerprint
from semdom.judging.edit_judge import Item
from semdom.runs.folder import RunFolder
from semdom.runs.records import Finding, Result, Summary, Verdict
from semdom.task import as_label
from semdom.text.edits import Edit

_AT_ONCE = 32
Watcher = Callable[[Iterator[Any], int, int], Iterator[Any]]


class Judge(Protocol):
    name: str
    # Then its verdicts on the default recipe's findings are no second opinion.
    shares_search_check: bool

    def __call__(self, items: Sequence[Item]) -> list[Verdict]: ...


def _item(row: Result, finding: Finding) -> Item:
    edits = [Edit(**edit) for edit in finding["edits"]]
    return Item(row["original"], finding["adversarial"], as_label(row["label"] or ""), edits)


def add_audit(folder: RunFolder, judge: Judge, watch: Watcher) -> Summary:
    """Give each finding its verdict. Returns the facts to publish."""
    items = {
        fingerprint([item]): item for row in folder.rows() for item in (_item(row, each) for each in row["findings"])
    }
    saved, verdicts = folder.path / f".audit-{fingerprint([judge.name])}.jsonl", dict[str, Verdict]()
    for line in saved.read_text(encoding="utf-8").splitlines() if saved.exists() else ():
        with suppress(ValueError):  # a kill cut it short
            verdicts |= json.loads(line)
    pending = [key for key in items if key not in verdicts]

    def judged() -> Iterator[Verdict]:
        keys = iter(pending)
        while chunk := list(islice(keys, _AT_ONCE)):
            new = dict(zip(chunk, judge([items[key] for key in chunk]), strict=True))
            with saved.open("a", encoding="utf-8") as file:
                file.write("\n" + json.dumps(new))
            verdicts.update(new)
            yield from new.values()

    for _ in watch(judged(), len(items), len(items) - len(pending)):
        pass
    counts: Counter[bool | None] = Counter()

    def with_verdicts(row: Result) -> Result:
        for finding in row["findings"]:
            finding["audit"] = verdicts[fingerprint([_item(row, finding)])]
            counts[finding["audit"]["sound"]] += 1
        if row["findings"]:
            row["audit"] = row["findings"][0]["audit"]
        return row

    folder.rewrite(with_verdicts)
    saved.unlink(missing_ok=True)
    tally = {"passed": counts[True], "rejected": counts[False], "unjudged": counts[None]}
    return {
        **folder.summary(),
        "audit": {"judge": judge.name, "shares_search_check": judge.shares_search_check} | tally,
    }
