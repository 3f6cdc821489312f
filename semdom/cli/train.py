"""semdom-train: train the proposer or a victim."""

from semdom.cli.common import command


def main() -> None:
    with command():
        from semdom.cli.training import train

        train()


if __name__ == "__main__":
    main()
