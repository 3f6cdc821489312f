"""Put a run's successes to a new version of the victim."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from semdom.attacks.settings import comma_list
from semdom.cli import endpoint_flags, flags
from semdom.cli.common import exit_if_above


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("run", type=Path)
    parser.add_argument("--victim", required=True, help=flags.VICTIM_HELP)
    parser.add_argument("--out", type=Path, help="a CSV file for each example's verdict")
    parser.add_argument("--fail-above", type=flags.rate, metavar="RATE", help="exit with 3 if more still break it")
    parser.add_argument("--labels", type=comma_list, default=[], help="the victim's outputs in order")
    endpoint_flags.add_endpoint_flags(parser)


def run(args: Namespace) -> None:
    from semdom.api.replay import replay
    from semdom.data.spreadsheet import write_csv
    from semdom.judging.replay import ERROR, FIXED, STILL_BREAKS
    from semdom.report.terminal import print_table
    from semdom.report.text import percent

    result = replay(args.run, endpoint_flags.read_victim(args.victim, args), labels=args.labels)
    lines = [
        [
            row["id"],
            row["verdict"],
            row["label"],
            row["prediction"],
            " | ".join(row["original"]),
            " | ".join(row["adversarial"]),
        ]
        for row in result["rows"]
    ]
    for verdict in (FIXED, STILL_BREAKS):
        if shown := [[line[0], line[-1][:300]] for line in lines if line[1] == verdict][:5]:
            print_table(["Row", verdict.capitalize()], shown)
    print_table(
        ["", ""],
        [*result["counts"].items(), ("share that still breaks", percent(result["rate"], result["interval"]))],
    )
    if args.out:
        write_csv(args.out, ["id", "verdict", "label", "prediction", "original", "adversarial"], lines, "a replay")
    if lines:
        exit_if_above(result["rate"], args.fail_above, result["counts"][ERROR] > len(lines) / 2)
