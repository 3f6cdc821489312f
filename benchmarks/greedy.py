"""The paper's recipe with a trained and an untrained proposer, and the baselines beside TextAttack's."""

from common import DISTILBERT, arguments, attack, peer, rate, report, seconds_a_row, train

from semdom.report.comparison import paired_test, shared_rows
from semdom.report.text import number, percent


def paper(args):
    sizes = ["--data.max_sentences=20480", "--data.max_triples=10240", "--data.held_out=256"]
    flags = [f"--model.backbone={DISTILBERT}", "--data.corpus=imdb", f"--data.data_dir={args.data_dir}", *sizes]
    trained, rows = train(args.work / "proposer", *flags) / "last.ckpt", []
    for task, count in (("sst2", 200), ("snli", 100)):
        proposers = {"untrained": DISTILBERT, "trained": trained}
        runs = {
            name: attack(args, task, f"paper-{name}", count, recipe="paper", checkpoint=path)
            for name, path in proposers.items()
        }
        for name, run in runs.items():
            profile, metrics = run.summary["profile"].values(), run.metrics
            forward = sum(model["forward_seconds"] for model in profile) / run.summary["seconds"]
            padding = sum(model["padding"] for model in profile) / sum(model["tokens"] for model in profile)
            gain = paired_test(runs["untrained"].folder, run.folder).text if name == "trained" else "–"
            costs = [number(metrics["mean_queries"]), percent(metrics["pp"]), number(seconds_a_row(run), 2)]
            rows.append([task, name, metrics["attacked"], rate(run), gain, *costs, percent(forward), percent(padding)])
    header = [
        "Data",
        "Proposer",
        "Attacked",
        "ASR",
        "Gain",
        "Queries",
        "PP",
        "Seconds a row",
        "In forward passes",
        "Padding",
    ]
    report("paper", header, rows)


def baselines(args):
    rows = []
    for recipe in ("pwws", "textfooler", "bae", "bert-attack"):
        theirs = peer(args, "sst2", recipe)
        ours = attack(args, "sst2", recipe, 200, recipe=recipe, neighbours=args.neighbours)
        same = [row for row, _ in shared_rows(theirs.folder, ours.folder)]
        their_asr = sum(row["status"] == "success" for row in same) / len(same)
        queries = f"{ours.metrics['mean_queries']:.1f} / {sum(row['queries'] for row in same) / len(same):.1f}"
        fast, slow = seconds_a_row(ours), seconds_a_row(theirs)
        speed = f"{fast:.2f} / {slow:.2f} ({slow / fast:.1f}×)"
        rows.append(
            [
                recipe,
                rate(ours),
                percent(their_asr),
                paired_test(theirs.folder, ours.folder).text,
                queries,
                speed,
            ]
        )
    report(
        "baselines",
        [
            "Recipe",
            "ASR",
            "TextAttack's",
            "Difference",
            "Queries: ours / theirs",
            "Seconds a row: ours / theirs",
        ],
        rows,
    )


if __name__ == "__main__":
    args = arguments(__doc__, "paper", "baselines")
    globals()[args.part](args)
