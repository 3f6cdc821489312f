"""Measure how often a run's findings fool other victims (Table 4)."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from semdom.cli import endpoint_flags, flags


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("run", type=Path)
    parser.add_argument("--victim", required=True, action="append", help="give it once for each victim")
    flags.add_reading(parser)
    flags.add_marks(parser)
    endpoint_flags.add_endpoint_flags(parser)


def run(args: Namespace) -> None:
    from semdom.api.replay import replay
    from semdom.report.terminal import print_table, say
    from semdom.report.text import percent
    from semdom.victims.loading import describe_victim

    rows, notes = [], []
    for victim in args.victim:
        source = endpoint_flags.read_victim(victim, args)
        result = replay(args.run, source, labels=args.labels, threshold=args.threshold, marks=args.marks)
        rows.append([describe_victim(victim), result["judged"], percent(result["rate"], result["interval"])])
        notes += [f"{describe_victim(victim)}: {note}" for note in result["notes"]]
    print_table(["Victim", "Examples", "Fooled (95% interval)"], rows)
    for note in notes:
        say(note, "yellow")
