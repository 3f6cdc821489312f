"""The paper's baselines beside TextAttack's."""

from argparse import Namespace
from pathlib import Path

from common import folder_flags, proportion, report
from tasks import GREEDY_ROWS, WORD_SWAP_PEERS, Workspace

from semdom.api.run import Run
from semdom.report.comparison import paired_test
from semdom.report.text import number


def _asr(run: Run) -> str:
    return proportion(run.metrics["success"], run.metrics["attacked"])


def baselines(args: Namespace) -> None:
    space, lines = Workspace(Path(args.data_dir), args.work, args.peer, "greedy", GREEDY_ROWS), []
    for recipe in WORD_SWAP_PEERS:
        theirs = space.peer("sst2", recipe, f"textattack-{recipe}")
        ours = space.attack("sst2", recipe, recipe=recipe, neighbours=space.neighbours)
        queries = " / ".join(number(run.metrics["mean_queries"]) for run in (ours, theirs))
        lines.append([recipe, _asr(ours), _asr(theirs), paired_test(theirs.folder, ours.folder).text, queries])
    report("The baselines", ["Recipe", "ASR", "TextAttack's", "Difference", "Queries: ours / theirs"], lines)


if __name__ == "__main__":
    baselines(folder_flags(__doc__).parse_args())
