"""semdom-train: train the proposer or a victim."""

from semdom.cli.common import command
from semdom.cli.training_flags import first_look, print_help


def main() -> None:
    with command():
        args = first_look()
        if args.help:
            print_help(args.task)
        else:
            from semdom.cli.training import train

            train(args.task)


if __name__ == "__main__":
    main()
