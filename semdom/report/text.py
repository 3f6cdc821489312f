"""Wording and formats that the terminal, the page and the tables share."""

from collections.abc import Mapping, Sequence
from typing import Any


def percent(value: float | None, interval: Sequence[float] | None = None) -> str:
    if value is None:
        return "–"
    return f"{value:.1%}" + (f" ({100 * interval[0]:.1f}–{100 * interval[1]:.1f})" if interval else "")


def number(value: float | None, places: int = 1) -> str:
    return "–" if value is None else f"{value:.{places}f}"


def queries(metrics: Mapping[str, Any]) -> str:
    return f"{number(metrics['mean_queries'])} / {number(metrics['mean_queries_on_success'])}"


def headline(summary: Mapping[str, Any]) -> dict[str, str]:
    metrics = summary["metrics"]
    lines = {
        "Attack success rate (95% interval)": percent(metrics["asr"], metrics["asr_interval"]),
        "Sound rate (95% interval)": (
            percent(metrics["sound_rate"], metrics["sound_rate_interval"]) if "sound_rate" in metrics else "unaudited"
        ),
        "Succeeded / failed": f"{metrics['success']} / {metrics['failed']}",
        "Skipped / errors": f"{metrics['skipped']} / {metrics['error']}",
        "Accuracy before the attack": percent(metrics["clean_accuracy"]),
        "Queries a row / a success": queries(metrics),
        "Words changed (PP)": percent(metrics["pp"]),
        "Seconds": number(summary["seconds"]),
    }
    return lines | {name: number(value, 3) for name, value in summary.get("quality", {}).get("means", {}).items()}
