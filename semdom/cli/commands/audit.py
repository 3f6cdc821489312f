"""Judge whether each finding kept its label and message, and reads as a person's text."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from semdom.attacks.settings import comma_list
from semdom.cli import flags
from semdom.cli.common import gated


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("run", type=Path, help="a run folder, or a CSV log of TextAttack")
    parser.add_argument("--labels", type=comma_list, default=[], help="the classes' names in order, if numbered")
    parser.add_argument("--judge", help="a chat server's URL, or file.py:name (default: semdom's own check, offline)")
    parser.add_argument("--judge-model", help="the model that the chat server is asked for")
    parser.add_argument("--fail-above", type=flags.rate, metavar="RATE", help="exit with 3 if the sound rate is higher")


def run(args: Namespace) -> None:
    from semdom.api.audit import audit, sound_rate_verdict
    from semdom.report.terminal import print_run, say

    with gated(announce=args.fail_above is not None):
        audited = audit(args.run, judge=args.judge, judge_model=args.judge_model, labels=args.labels)
        print_run(audited.summary, audited.rows(), path=audited.path)
        say(f"\nThe verdicts and report.html are in {audited.path}")
        sound_rate_verdict(audited, args.fail_above).enforce()
