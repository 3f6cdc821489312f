"""Attack one sentence, and print what broke it."""

from argparse import ArgumentParser, Namespace

from semdom.cli import endpoint_flags, flags


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("text", nargs="+", help="the text in quotes, or the two of a pair")
    parser.add_argument("--victim", required=True, help=flags.VICTIM_HELP)
    parser.add_argument("--label", help="its true label (default: the victim's own answer)")
    flags.add_settings(parser)
    endpoint_flags.add_endpoint_flags(parser)


def run(args: Namespace) -> None:
    from semdom.api.trial import try_text
    from semdom.report.terminal import say

    victim = endpoint_flags.read_victim(args.victim, args)
    for line in repr(try_text(victim, args.text, args.label, **flags.read_settings(args))).split("\n"):
        say(line)
