"""A run's first screen, in plain words: how fragile the model is, to what, and how sure that is."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from semdom.report.text import between, count, number, percent, share
from semdom.runs.records import FRAMING, MIXED, SURFACE, TYPOS, WORDING, KindRates, Summary

_KINDS = {
    TYPOS: ("Typos", "slips of the keyboard"),
    SURFACE: ("Surface", "case, spacing, spelling"),
    FRAMING: ("Framing", "a greeting or sign-off"),
    WORDING: ("Wording", "other words, same meaning"),
    MIXED: ("Mixed", "several kinds together"),
    "imported": ("Imported", "edits that another tool found"),
}


class KindLine(NamedTuple):
    kind: str
    name: str
    meaning: str
    rates: KindRates

    @property
    def was_tried(self) -> bool:
        return bool(self.rates["tried"] or self.rates["hits"])


def kind_name(kind: str) -> str:
    return _KINDS.get(kind, (kind, ""))[0]


def kind_lines(summary: Summary) -> list[KindLine]:
    """The kind that breaks most rows first, and mixtures last."""
    by_kind = sorted(summary["metrics"]["by_kind"].items(), key=lambda entry: (entry[0] == MIXED, -entry[1]["hits"]))
    return [KindLine(kind, *_KINDS.get(kind, (kind, "")), rates) for kind, rates in by_kind]


def title(summary: Summary) -> str:
    metrics = summary["metrics"]
    if summary["inconclusive"] and not metrics["success"]:
        return "This run cannot tell how robust the model is."
    if not metrics["success"]:
        return "None of the edits tried fooled this model."
    target = summary["task"]["target"]
    effect = f"make this model answer '{target}'" if target else "fool this model"
    right = "where it gets a label right" if summary["task"]["kind"] == "multi" else "that it gets right"
    rows = "the rows" if metrics["unlabelled"] == metrics["rows"] else f"the rows {right}"
    return f"Small edits {effect} on {share(metrics['asr'])} of {rows}."


def sentences(summary: Summary) -> list[str]:
    metrics, said = summary["metrics"], []
    if metrics["asr_interval"] and (metrics["success"] or not summary["inconclusive"]):
        said.append(
            f"They broke {metrics['success']:,} of {count(metrics['attacked'])}. On more text like this, expect "
            f"{between(metrics['asr_interval'])} (95% confidence); a longer search may find more."
        )
    if metrics["clean_accuracy"] is not None:
        right = "gets every label right on" if summary["task"]["kind"] == "multi" else "is right on"
        known = "the labelled rows" if metrics["unlabelled"] or metrics["error"] else count(metrics["rows"])
        said.append(f"Before any edit it {right} {share(metrics['clean_accuracy'])} of {known}.")
    drawn = [line for line in kind_lines(summary) if line.rates["random"]["hits"]]
    if worst := max(drawn, key=lambda line: (line.rates["random"]["interval"] or (0,))[0], default=None):
        rate = share(worst.rates["random"]["rate"])
        said.append(f"With no search at all, one random edit ({worst.name.lower()}) breaks {rate}.")
    return said


def audit_sentence(summary: Summary) -> str | None:
    if (audit := summary.get("audit")) is None:
        return None
    if "judge" in audit:
        unjudged = f", and {audit['unjudged']:,} could not be judged" if audit["unjudged"] else ""
        text = f"Audited by {audit['judge']}: {count(audit['passed'], 'finding')} passed, "
        text += f"{audit['rejected']:,} did not{unjudged}."
    else:
        judges = audit.get("judges") or {}
        names = judges.values() if isinstance(judges, Mapping) else judges
        text = f"Audited by {', '.join(map(str, names)) or 'the judges of an earlier release'}."
    if audit.get("shares_search_check"):
        return f"{text} The search uses the same check, so this is not a second opinion."
    metrics = summary["metrics"]
    if interval := metrics.get("sound_rate_interval"):
        text += f" Counting only what passed, {share(metrics['sound_rate'])} of rows break ({between(interval)})."
    return text


def measures(summary: Summary) -> dict[str, str]:
    """The figures that papers give, each under a name that explains it."""
    metrics, lines = summary["metrics"], {}
    lines["Rows broken, of those attacked (attack success rate)"] = percent(metrics["asr"], metrics["asr_interval"])
    if "sound_rate" in metrics:
        sound = percent(metrics["sound_rate"], metrics["sound_rate_interval"])
        lines["Rows broken by a finding that passed the audit"] = sound
    lines |= {
        "Rows that broke / held": f"{metrics['success']:,} / {metrics['failed']:,}",
        "Rows not attacked / where the model raised an error": f"{metrics['skipped']:,} / {metrics['error']:,}",
        "Accuracy on unedited text": percent(metrics["clean_accuracy"]),
        "Texts put to the model for each row, on average": number(metrics["mean_queries"]),
        "The same, for rows that broke": number(metrics["mean_queries_on_success"]),
        "Words changed in a finding, on average": percent(metrics["pp"]),
        "Seconds": number(summary.get("seconds")),
    }
    return lines | quality(summary)


def quality(summary: Summary) -> dict[str, str]:
    return {name: number(value, 3) for name, value in summary.get("quality", {}).get("means", {}).items()}


def setup(summary: Summary) -> dict[str, str]:
    """What was attacked, and how."""
    settings, task, checks = summary["settings"], summary["task"], summary.get("checks", {})
    thresholds = ", ".join(f"{name} = {value:g}" for name, value in task["thresholds"].items())
    kinds = {"single": "one label a row", "multi": "several labels a row", "inference": "inference between two texts"}
    answers = "scores" if task["has_scores"] else "only labels"
    steady = "its answers to one text vary" if checks.get("noisy") else "its answers were steady"
    lines: dict[str, Any] = {
        "Model": settings.get("victim"),
        "Data": settings.get("data"),
        "Task": f"{len(task['classes'])} classes, {kinds[task['kind']]}; the model gives {answers}",
        "Scores at which labels fire": thresholds,
        "The only answer that counts as fooled": task["target"],
        "Language": summary.get("language"),
        "Search method (--recipe)": settings.get("recipe"),
        "Most texts put to the model for one row (--budget)": settings.get("budget"),
        "Most edits in a finding": settings.get("max_edits"),
        "Never edited": ", ".join([*settings.get("protect", ()), *settings.get("protect_pattern", ())]),
        "Checks of the model beforehand": checks.get("texts") and f"{count(checks['texts'], 'text')}; {steady}",
        "Further texts put to the model to test rules": summary.get("rule_queries"),
        "Version of semdom": summary.get("versions", {}).get("semdom"),
    }
    return {name: str(value) for name, value in lines.items() if value}
