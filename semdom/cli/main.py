"""semdom: the jobs around training and attacking."""

import argparse
from pkgutil import iter_modules, resolve_name

import semdom
from semdom.cli import commands
from semdom.cli.common import command


def build_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="semdom", description="The jobs around semdom-attack and semdom-train.")
    parser.add_argument("--version", action="version", version=semdom.__version__)
    jobs = parser.add_subparsers(required=True, metavar="JOB")
    for _, name, _ in iter_modules(commands.__path__):
        module = resolve_name(f"{commands.__name__}.{name}")
        # A module cannot be called "try".
        job = jobs.add_parser(name.rstrip("_"), help=module.__doc__, description=module.__doc__)
        module.add_arguments(job)
        job.set_defaults(job=module.run)
    return parser


def main() -> None:
    args = build_parser().parse_args()
    with command():
        args.job(args)


if __name__ == "__main__":
    main()
