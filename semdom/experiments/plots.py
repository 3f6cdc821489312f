"""The paper's two figures. It prints no numbers for them, so only its Table 3 and 7 values are marked."""

from collections import defaultdict
from typing import Any

from matplotlib.figure import Figure

from semdom.experiments import paper
from semdom.experiments.cells import Experiment
from semdom.experiments.tables import main_runs, study_runs
from semdom.report.figures import first_break_curve


def plot_budgets(experiment: Experiment) -> Figure | None:
    """Figure 1, for the grid's first data set, read off the queries that each success took."""
    dataset = next(iter(experiment.grid.datasets))
    panels: dict[str, list[Any]] = defaultdict(list)
    for key, run in main_runs(experiment):
        if key[0] == dataset:
            panels[key[1]].append((key, run))
    if not panels:
        return None
    figure = Figure(figsize=(4 * len(panels) + 1, 3.6), layout="constrained")
    for axes, (victim, runs) in zip(
        figure.subplots(1, len(panels), sharey=True, squeeze=False)[0], panels.items(), strict=True
    ):
        for key, run in runs:
            points = [
                (0, 0.0),
                *first_break_curve(run.rows()),
                (run.summary["settings"]["budget"], run.metrics["asr"] or 0),
            ]
            (line,) = axes.step([x for x, _ in points], [100 * y for _, y in points], where="post", label=key[2])
            if key in paper.ATTACKS:
                axes.plot(points[-1][0] * 1.03, paper.ATTACKS[key][0], "<", color=line.get_color())
        axes.set(title=f"{dataset}, {victim}", xlabel="Query budget", ylim=(0, 100))
        axes.grid(alpha=0.3)
    figure.axes[0].set_ylabel("ASR (%)")
    figure.axes[-1].plot([], [], "<", color="grey", label="as published")
    figure.legend(*figure.axes[-1].get_legend_handles_labels(), loc="outside right center")
    return figure


def plot_cycles(experiment: Experiment) -> Figure | None:
    """Figure 2."""
    runs = study_runs(experiment, experiment.grid.sweep) if experiment.grid.sweep else {}
    metrics: dict[int, Any] = {int(cycles): run.metrics for cycles, run in runs.items() if run.metrics["attacked"]}
    if not metrics:
        return None
    figure = Figure(figsize=(5, 3.6), layout="constrained")
    axes = figure.subplots()
    errors = [[100 * abs(each["asr_interval"][side] - each["asr"]) for each in metrics.values()] for side in (0, 1)]
    axes.errorbar(
        list(metrics),
        [100 * each["asr"] for each in metrics.values()],
        errors,
        fmt="o-",
        capsize=3,
        label="ours, 95% interval",
    )
    axes.plot(32, paper.ABLATION["Ours"][0], "<", color="grey", label="as published")
    axes.set_xscale("log", base=2)
    axes.set_xticks(list(metrics), [str(cycles) for cycles in metrics])
    axes.set(xlabel="Training cycles T", ylabel="ASR (%)")
    axes.grid(alpha=0.3)
    axes.legend()
    return figure
