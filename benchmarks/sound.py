"""The recipe `semdom` beside TextAttack and the built-in baselines, and without each of its parts."""

import operator
from dataclasses import replace

from common import DISTILBERT, VICTIMS, arguments, attack, audited, peer, rate, remembered, report, seconds_a_row

import semdom
from semdom.attacks import recipes
from semdom.attacks.best_first import BestFirst
from semdom.attacks.candidates import at_mask
from semdom.attacks.pool import PlainPool, Prior
from semdom.datamodules.presets import SENTIMENT
from semdom.judging.judges import MAX_LOG_PROB_DROP, MIN_ENTAILMENT, Judges, changed_passages
from semdom.metrics.attack import is_sound
from semdom.metrics.statistics import wilson_interval
from semdom.report.comparison import paired_test
from semdom.report.text import number, percent
from semdom.victims.loading import load_victim

PEERS = {"sst2": ("bert-attack",), "snli": ("bert-attack",)}  # docs/benchmarks.md has the others
ABLATION_ROWS = 100


def figures(run):
    return [run.metrics["attacked"], rate(run), rate(run, "sound_rate"), number(run.metrics["mean_queries"])]


def remembering_victim():
    victim = load_victim(VICTIMS["sst2"])
    victim.runner.width_step = BestFirst.width_step
    ask = remembered(victim)
    return lambda texts: ask([(text,) for text in texts])


def timed(args):
    """Run these alone on the machine."""
    budgets = [(task, budget) for task in PEERS for budget in (75, 10)]
    return {(task, budget): attack(args, task, f"semdom-{budget}", budget=budget) for task, budget in budgets}


def peers(args):
    ours, lines = timed(args), []
    for task, names in PEERS.items():
        runs = {f"TextAttack {name}": audited(peer(args, task, name)) for name in names}
        best = max(runs.values(), key=lambda run: run.metrics["sound_rate"])
        runs |= {"semdom": audited(ours[task, 75]), "semdom, budget 10": audited(ours[task, 10])}
        for name, run in runs.items():
            a_minute = 60 * run.metrics["sound_rate"] / seconds_a_row(run)
            gain = paired_test(best.folder, run.folder, is_sound).text if name.startswith("semdom") else "–"
            lines.append([task, name, *figures(run), number(seconds_a_row(run), 2), number(a_minute), gain])
    header = ["Data", "Attack", "Attacked", "ASR", "Sound rate", "Queries", "Seconds a row", "Sound a minute"]
    report("peers", [*header, "Sound rate minus the best peer's"], lines)


def new_search(tools):
    """The paper's candidates and filters under the best-first search."""
    words = tools.shortlister()
    paper = recipes.paper(tools)
    part_of_speech, similar = paper.constraints
    return BestFirst(PlainPool(paper.candidates, Prior(words), [part_of_speech]), constraints=[similar])


def search(args):
    greedy = attack(args, "sst2", "paper-untrained", 200, recipe="paper", checkpoint=DISTILBERT)
    runs, victim = {"paper, budget 75": greedy}, remembering_victim()
    for budget in (75, 37):
        name = f"best first, budget {budget}"
        runs[name] = attack(args, "sst2", f"search-{budget}", 200, victim, recipe=new_search, budget=budget)
    lines = [
        [
            name,
            rate(run),
            number(run.metrics["mean_queries"]),
            "–" if run is greedy else paired_test(greedy.folder, run.folder).text,
        ]
        for name, run in runs.items()
    ]
    report("search", ["Search", "ASR", "Queries", "Gain"], lines)


def passes(judges, row):
    """The audit's verdict, stopping at the first failed check: a review has many edited sentences."""
    passages = list(changed_passages(row["original"], row["adversarial"]))
    return (
        all(operator.sub(*judges.fluency(list(pair))) <= MAX_LOG_PROB_DROP for pair in passages)
        and all(judges.meaning([pair])[0] > MIN_ENTAILMENT for pair in passages)
        and judges.label([row["adversarial"]]) == [row["label"]]
    )


def long_texts(args):
    victim, judges, lines = args.grid / "victims/imdb-bilstm/victim", Judges(SENTIMENT), []
    variants = {name: {"recipe": name} for name in recipes.RECIPES} | {"semdom, budget 130": {"budget": 130}}
    for recipe, variant in variants.items():
        settings = {"n": 50, "checkpoint": DISTILBERT, "neighbours": args.neighbours, **variant}
        run = semdom.attack(
            victim, "imdb", args.work / f"imdb-{recipe}", data_dir=args.data_dir, progress=False, **settings
        )
        attacked, sound = run.metrics["attacked"], sum(passes(judges, row) for row in run.successes())
        sound_rate = percent(sound / attacked, wilson_interval(sound, attacked))
        lines.append([recipe, attacked, rate(run), sound_rate, number(run.metrics["mean_queries"])])
    report("long-texts", ["Recipe", "Attacked", "ASR", "Sound rate", "Queries"], lines)


def without_label_prior(search):
    pool = replace(search.pool, prior=replace(search.pool.prior, lean=0, loaded=0))
    return replace(search, pool=pool, wider_pool=pool.widened())


def ablation(args):
    def changed(change):
        return {"recipe": lambda tools: change(recipes.semdom(tools))}

    variants = {
        "trained proposer": {"checkpoint": args.grid / "proposers/imdb/proposer"},
        "no guard": changed(lambda s: replace(s, guard=None)),
        "no pruning": changed(lambda s: replace(s, prune=False)),
        "no prior from label names": changed(without_label_prior),
        "masked candidates, no ranker": changed(
            lambda s: replace(
                s, pool=PlainPool(at_mask(s.pool.prior.words.proposer, 20), s.pool.prior), wider_pool=None
            )
        ),
    }
    whole = audited(attack(args, "sst2", "semdom-75", budget=75))
    lines, victim = [], remembering_victim()
    for name, settings in variants.items():
        run = audited(attack(args, "sst2", name.replace(" ", "-"), ABLATION_ROWS, victim, **settings))
        lines.append([name, *figures(run), paired_test(whole.folder, run.folder, is_sound).text])
    report(
        "ablation",
        ["Change", "Attacked", "ASR", "Sound rate", "Queries", "Sound rate minus the default's"],
        lines,
    )


if __name__ == "__main__":
    args = arguments(__doc__, "timed", "peers", "search", "long_texts", "ablation")
    globals()[args.part](args)
