"""semdom.audit"""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any

from semdom.api.gate import Verdict, read_rate
from semdom.api.run import Run
from semdom.attacks.inputs import read_language
from semdom.attacks.settings import as_entries
from semdom.data.examples import Example
from semdom.edits.class_terms import ClassTerms
from semdom.errors import SemdomError
from semdom.files import exclusive
from semdom.judging.audit import Judge, add_audit
from semdom.judging.edit_judge import EditJudge
from semdom.judging.other_judges import ChatJudge, FunctionJudge
from semdom.report.junit import Check
from semdom.report.publish import publish
from semdom.report.terminal import show_progress
from semdom.runs.folder import RunFolder
from semdom.runs.marks import read_marks, without_marked
from semdom.runs.textattack import import_rows, read_log
from semdom.task import as_label
from semdom.urls import is_url
from semdom.user_code import is_reference, load_object


def _judge(run: Run, judge: Any, model: str | None, labels: Sequence[str]) -> Judge:
    if is_url(judge):
        numbered = sorted((name for name in run.summary["task"]["classes"] if name.lstrip("-").isdigit()), key=int)
        keys = numbered if len(numbered) == len(labels) else map(str, range(len(labels)))
        return ChatJudge(judge, model, dict(zip(keys, labels, strict=True)))
    if callable(judge) or (isinstance(judge, str) and is_reference(judge)):
        return FunctionJudge(judge if callable(judge) else load_object(judge))
    if judge is not None:
        raise SemdomError("--judge is the URL of a chat server, or file.py:name.")
    rows = [Example(row["id"], tuple(row["original"]), as_label(row["label"] or "")) for row in run.rows()]
    # A log of another tool does not say its language.
    language = read_language(None, rows, run.summary["language"])
    return EditJudge(language, ClassTerms(rows, language))


def sound_rate_verdict(run: Run, limit: float | None) -> Verdict:
    """A finding that could not be judged cannot fail the model, but it can keep it from passing."""
    if limit is None:
        return Verdict([])
    marks, attacked = read_marks(None, run.folder), max(1, run.metrics["attacked"])
    verdicts = [{each["audit"]["sound"] for each in without_marked(row, marks)["findings"]} for row in run.successes()]
    least, most = (
        sum(not each.isdisjoint(counted) for each in verdicts) / attacked for counted in ({True}, {True, None})
    )
    if least > limit:
        return Verdict(
            [Check("sound rate", "failure", f"The sound rate of {least:.1%} is above the limit of {limit:.1%}.")]
        )
    doubts = [*run.summary["notes"]] if run.summary["inconclusive"] else []
    doubts += [f"With the findings that could not be judged, the sound rate may be {most:.1%}."] * (most > limit)
    return Verdict([Check("sound rate", "error" if doubts else "passed", " ".join(doubts))])


def audit(
    run: Run | str | Path,
    *,
    judge: Any = None,
    judge_model: str | None = None,
    labels: Sequence[str] | str = (),
    progress: bool = True,
    fail_above: float | str | None = None,
) -> Run:
    """Judge each finding of a run, or of a TextAttack log, whose run folder is made beside it.

    `judge` is a chat server's URL or a function; without it, semdom's own check judges, offline.
    `labels` names the classes in order, where they are only numbered.
    """
    labels, limit = as_entries(labels), None if fail_above is None else read_rate(fail_above)
    if not isinstance(run, Run) and Path(run).is_file():
        log, run = Path(run), Path(run).with_name(f"{Path(run).stem}-run")
        publish(RunFolder(run), import_rows(read_log(log, labels), run, log.name, labels))
    run = Run(run)
    watch = partial(show_progress, title="Judging") if progress else lambda verdicts, total, done: verdicts
    with exclusive(run.path):
        run.folder.require_own_report(run.summary)
        publish(run.folder, add_audit(run.folder, _judge(run, judge, judge_model, labels), watch))
    audited = Run(run)
    sound_rate_verdict(audited, limit).enforce(audited)
    return audited
