"""Download what a config, a grid or an attack needs, for machines without a network."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from semdom.attacks.settings import AttackSettings
from semdom.cli import flags
from semdom.errors import SemdomError


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("configs", nargs="*", type=Path, help="configs of train.py, or grids")
    parser.add_argument("--victim", help="with --data and the flags below: an attack, as given to semdom-attack")
    parser.add_argument("--data")
    parser.add_argument("--audit", action="store_true", help="the audit's model too")
    flags.add_settings(parser)


def run(args: Namespace) -> None:
    from semdom.cli.downloads import Downloads

    given = flags.read_settings(args)
    is_attack = bool(args.victim or args.data or "recipe" in given)
    if not (args.configs or is_attack or args.audit):
        raise SemdomError("Say what to fetch: a config, a grid, or an attack's --victim and --data.")
    settings = AttackSettings(**given)
    downloads = Downloads(settings)
    for path in args.configs:
        downloads.config(path)
    if args.victim:
        downloads.victim(args.victim)
    if args.data:
        downloads.data(args.data, settings.split, settings.text_columns)
    if is_attack:
        downloads.recipe(settings.recipe)
    if args.audit:
        downloads.judges()
    print("Done. Jobs that share these caches can run with HF_HUB_OFFLINE=1.")
