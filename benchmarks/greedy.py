"""The paper's recipe with a trained and an untrained proposer, and the baselines beside TextAttack's."""

from argparse import Namespace
from pathlib import Path

from common import DISTILBERT, arguments, proportion, report
from tasks import GREEDY_ROWS, WORD_SWAP_PEERS, Workspace, train

from semdom.api.run import Run
from semdom.report.comparison import paired_test
from semdom.report.text import number, percent


def _workspace(args: Namespace, rows: int) -> Workspace:
    return Workspace(Path(args.data_dir), args.work, args.peer, "greedy", rows)


def _asr(run: Run) -> str:
    return proportion(run.metrics["success"], run.metrics["attacked"])


def _costs(run: Run) -> list[str]:
    metrics, seconds = run.metrics, run.summary["seconds"]
    assert seconds
    tokens, padding, forward = (
        sum(model[name] for model in run.summary["profile"].values())
        for name in ("tokens", "padding", "forward_seconds")
    )
    effort = [number(metrics["mean_queries"]), percent(metrics["pp"]), number(seconds / metrics["attacked"], 2)]
    return [*effort, percent(forward / seconds), percent(padding / tokens)]


def paper(args: Namespace) -> None:
    sizes = ["--data.max_sentences=20480", "--data.max_triples=10240", "--data.held_out=256"]
    flags = [f"--model.backbone={DISTILBERT}", "--data.corpus=imdb", f"--data.data_dir={args.data_dir}", *sizes]
    checkpoint, lines = train(args.work / "proposer", *flags) / "last.ckpt", []
    for task, count in (("sst2", 200), ("snli", 100)):
        space = _workspace(args, count)
        untrained = space.attack(task, "paper-untrained", recipe="paper", checkpoint=DISTILBERT)
        trained = space.attack(task, "paper-trained", recipe="paper", checkpoint=checkpoint)
        gain = paired_test(untrained.folder, trained.folder).text
        for name, run, change in (("untrained", untrained, "–"), ("trained", trained, gain)):
            lines.append([task, name, run.metrics["attacked"], _asr(run), change, *_costs(run)])
    costs = ["Queries", "PP", "Seconds a row", "In forward passes", "Padding"]
    report("The paper's recipe", ["Data", "Proposer", "Attacked", "ASR", "Gain", *costs], lines)


def baselines(args: Namespace) -> None:
    space, lines = _workspace(args, GREEDY_ROWS), []
    for recipe in WORD_SWAP_PEERS:
        theirs = space.peer("sst2", recipe, f"textattack-{recipe}")
        ours = space.attack("sst2", recipe, recipe=recipe, neighbours=space.neighbours)
        queries = " / ".join(number(run.metrics["mean_queries"]) for run in (ours, theirs))
        lines.append([recipe, _asr(ours), _asr(theirs), paired_test(theirs.folder, ours.folder).text, queries])
    report("The baselines", ["Recipe", "ASR", "TextAttack's", "Difference", "Queries: ours / theirs"], lines)


if __name__ == "__main__":
    args = arguments(__doc__, "paper", "baselines")
    globals()[args.part](args)
