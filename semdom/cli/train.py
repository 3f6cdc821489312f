"""semdom-train: train the proposer or a victim."""

from semdom.cli.common import command
from semdom.cli.training_flags import first_look, print_help
lazy from semdom.cli.training import train


def main() -> None:
    with command():
        args = first_look()
        if args.help:
            print_help(args.task)
        else:
            train(args.task)


if __name__ == "__main__":
    main()
