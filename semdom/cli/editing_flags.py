"""The flags that harden and augment share with an attack."""

import dataclasses
from argparse import SUPPRESS, ArgumentParser
from collections.abc import Sequence

from semdom.attacks.settings import AttackSettings, comma_list


def add_shared_settings(parser: ArgumentParser, names: Sequence[str]) -> None:
    group = parser.add_argument_group("as in an attack")
    for setting in dataclasses.fields(AttackSettings):
        if setting.name in names:
            options = dict(setting.metadata)
            options |= {"type": comma_list, "action": "extend"} if options.pop("commas", False) else {}
            options |= {"action": "append"} if options.pop("repeat", False) else {}
            group.add_argument(f"--{setting.name.replace('_', '-')}", default=SUPPRESS, **options)
