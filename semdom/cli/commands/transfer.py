"""Measure how often a run's successes fool other victims (Table 4)."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from semdom.attacks.settings import comma_list
from semdom.cli import endpoint_flags


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("run", type=Path)
    parser.add_argument("--victim", required=True, action="append", help="give it once for each victim")
    parser.add_argument("--labels", type=comma_list, default=[], help="the victim's outputs in order")
    endpoint_flags.add_endpoint_flags(parser)


def run(args: Namespace) -> None:
    from semdom.api.replay import replay
    from semdom.judging.replay import FIXED, STILL_BREAKS
    from semdom.report.terminal import print_table
    from semdom.report.text import percent
    from semdom.victims.loading import describe_victim

    rows = []
    for victim in args.victim:
        result = replay(args.run, endpoint_flags.read_victim(victim, args), labels=args.labels)
        examples = result["counts"][STILL_BREAKS] + result["counts"][FIXED]
        rows.append([describe_victim(victim), examples, percent(result["rate"], result["interval"])])
    print_table(["Victim", "Examples", "Fooled (95% interval)"], rows)
