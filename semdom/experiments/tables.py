"""The paper's tables from a grid's finished cells. A cell that is not finished shows as a dash."""

from collections.abc import Iterator, Sequence
from typing import Any

from semdom.api.run import Run
from semdom.experiments import paper
from semdom.experiments.cells import Experiment
from semdom.experiments.grid import Study
from semdom.metrics.statistics import mean_interval, wilson_interval
from semdom.report.comparison import paired_test, shared_rows
from semdom.report.tables import Table
from semdom.report.text import number, percent, queries

_NONE = "–"


def finished(experiment: Experiment, name: str) -> Run | None:
    return Run(experiment.out / name) if (experiment.out / name / "summary.json").exists() else None


def main_runs(experiment: Experiment) -> Iterator[tuple[tuple[str, str, str], Run]]:
    for dataset, spec in experiment.grid.datasets.items():
        for victim in spec.victims:
            for recipe in experiment.grid.recipes:
                if run := finished(experiment, experiment.main_run(dataset, victim, recipe)):
                    yield (dataset, victim, recipe), run


def _printed(values: Sequence[float] | None) -> str:
    return " / ".join(f"{value:.3f}" if value < 1 else f"{value:g}" for value in values) if values else _NONE


def _asr(run: Run) -> str:
    return percent(run.metrics["asr"], run.metrics["asr_interval"])


def _quality(run: Run, name: str) -> str:
    quality = run.summary.get("quality", {})
    mean, interval = quality.get("means", {}).get(name), quality.get("intervals", {}).get(name)
    return number(mean, 3) + (f" ± {interval[1] - mean:.3f}" if interval else "")


def accuracy_table(experiment: Experiment) -> Table:
    rows = []
    for dataset, spec in experiment.grid.datasets.items():
        for victim in spec.victims:
            if count := experiment.result(f"accuracy/{dataset}-{victim}"):
                ours = percent(count["right"] / count["rows"], wilson_interval(count["right"], count["rows"]))
                rows.append([dataset, victim, count["rows"], ours, paper.ACCURACY.get((dataset, victim), _NONE)])
    return Table("table2", "Table 2. Victims' accuracy", ["Data", "Victim", "Rows", "Accuracy", "Paper"], rows)


def attack_table(experiment: Experiment) -> Table:
    runs, rows = dict(main_runs(experiment)), []
    audited = any("audit" in run.summary for run in runs.values())
    for key, run in runs.items():
        metrics, ours = run.metrics, runs.get((*key[:2], "paper"))
        versus = paired_test(ours.folder, run.folder).text.rpartition(",")[0] if ours and ours is not run else _NONE
        sound = [percent(metrics.get("sound_rate"), metrics.get("sound_rate_interval"))] if audited else []
        rows.append(
            [
                *key,
                metrics["attacked"],
                _asr(run),
                *sound,
                queries(metrics),
                percent(metrics["pp"]),
                versus,
                _printed(paper.ATTACKS.get(key)),
            ]
        )
    header = [
        "Data",
        "Victim",
        "Recipe",
        "Attacked",
        "ASR",
        *(["Sound rate"] if audited else []),
        "Queries: all / successes",
        "PP",
    ]
    return Table(
        "table3",
        "Table 3. Attack performance",
        [*header, "ASR minus that of paper", "Paper: ASR / queries / PP"],
        rows,
    )


def transfer_table(experiment: Experiment) -> Table:
    grid, rows = experiment.grid, []
    for dataset, spec in grid.datasets.items():
        for victim in spec.victims:
            for recipe in grid.recipes:
                if result := experiment.result(
                    f"transfer/{experiment.main_run(dataset, grid.transfer_from, recipe)}-to-{victim}"
                ):
                    examples = result["counts"]["still breaks"] + result["counts"]["fixed"]
                    printed = _printed(paper.TRANSFER.get((dataset, victim, recipe)))
                    rows.append(
                        [
                            dataset,
                            victim,
                            recipe,
                            examples,
                            percent(result["rate"], result["interval"]),
                            printed,
                        ]
                    )
    title = f"Table 4. Transfer of examples found against {grid.transfer_from}"
    return Table("table4", title, ["Data", "Victim", "Recipe", "Examples", "Fooled", "Paper"], rows)


def quality_table(experiment: Experiment) -> Table:
    names = {
        "syn_aeon": "Syn (AEON)",
        "syn_perplexity": "Syn (1/perplexity)",
        "sem": "Sem",
        "similarity": "Similarity",
        "bleu": "BLEU",
        "chrf": "chrF",
    }
    rows = [
        [
            *key,
            run.metrics["success"],
            *(_quality(run, name) for name in names),
            _printed(paper.QUALITY.get(key)),
        ]
        for key, run in main_runs(experiment)
        if "quality" in run.summary
    ]
    header = ["Data", "Victim", "Recipe", "Examples", *names.values(), "Paper: Syn / Sem"]
    return Table("table5", "Table 5. Quality of the examples", header, rows)


def candidates_table(experiment: Experiment) -> Table:
    found = experiment.result("candidates") or {}
    rows = [[name, ", ".join(words), paper.CANDIDATES.get(name, _NONE)] for name, words in found.items()]
    return Table("table6", "Table 6. Top candidates at one word", ["Proposer", "Ours", "Paper"], rows)


def study_runs(experiment: Experiment, study: Study) -> dict[Any, Run]:
    runs = {row: finished(experiment, experiment.study_run(study, name)) for row, name in study.proposers.items()}
    return {row: run for row, run in runs.items() if run}


def _sem_gain(baseline: Run, run: Run) -> str:
    pairs = [pair for pair in shared_rows(baseline.folder, run.folder) if all("quality" in row for row in pair)]
    gains = [new["quality"]["sem"] - old["quality"]["sem"] for old, new in pairs]
    interval = mean_interval(gains)
    return (
        f"{sum(gains) / len(gains):+.3f} ({interval[0]:+.3f} to {interval[1]:+.3f}), {len(gains)} rows"
        if interval
        else _NONE
    )


def study_tables(experiment: Experiment, name: str, title: str, study: Study) -> Iterator[Table]:
    runs = study_runs(experiment, study)
    columns: dict[str, Any] = {"Attacked": lambda run: run.metrics["attacked"], "ASR": _asr}
    if study.quality:
        shown = {"Syn (AEON)": "syn_aeon", "Syn (1/perplexity)": "syn_perplexity"} if study.syn else {}
        shown |= {"Sem": "sem"}
        columns |= {column: lambda run, key=key: _quality(run, key) for column, key in shown.items()}
    printed = not paper.ABLATION.keys().isdisjoint(runs)
    rows = [
        [row, *(cell(run) for cell in columns.values()), *[_printed(paper.ABLATION.get(row))] * printed]
        for row, run in runs.items()
    ]
    yield Table(name, title, ["Proposer", *columns, *["Paper: ASR / Syn / Sem"] * printed], rows)
    tests = [
        [
            row,
            baseline,
            paired_test(runs[baseline].folder, runs[row].folder).text,
            _sem_gain(runs[baseline], runs[row]),
        ]
        for row, baseline in study.compare
        if row in runs and baseline in runs
    ]
    yield Table(
        f"{name}-tests",
        f"{title}: paired tests",
        ["Proposer", "Against", "ASR gain", "Sem gain where both succeed"],
        tests,
    )


def all_tables(experiment: Experiment) -> list[Table]:
    tables = [
        make(experiment) for make in (accuracy_table, attack_table, transfer_table, quality_table, candidates_table)
    ]
    titles = {
        "ablation": ("table7", "Table 7. Ablation"),
        "sweep": ("figure2", "Figure 2. ASR by T"),
        "variations": ("variations", "Other training settings"),
    }
    for key, study in experiment.grid.studies().items():
        tables += study_tables(experiment, *titles[key], study)
    return [table for table in tables if table.rows]
