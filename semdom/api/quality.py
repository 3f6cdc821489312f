"""semdom.quality"""

from pathlib import Path

from semdom.api.run import Run
from semdom.files import exclusive
from semdom.judging.quality import QualityScorer, add_quality
from semdom.report.publish import publish
from semdom.runs.folder import RunFolder


def score_quality(folder: RunFolder, scorer: QualityScorer) -> None:
    with exclusive(folder.path):
        publish(folder, add_quality(folder, scorer))


def quality(run: Run | str | Path, *, encoder: str | None = None, syn_model: str | None = None) -> Run:
    """Add Sem, Syn, sentence similarity, BLEU and chrF to each success of a run and to its summary."""
    run = Run(run)
    run.folder.require_own_report(run.summary)
    score_quality(run.folder, QualityScorer(encoder, syn_model))
    return Run(run)
