"""semdom-attack: attack a classifier and write a run folder."""

import argparse
import os
import sys
from pathlib import Path

from semdom.attacks.settings import AttackSettings
from semdom.cli import endpoint_flags, flags
from semdom.cli.common import command, exit_if_above


def build_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description="Find small edits that fool a text classifier.")
    parser.add_argument("--victim", required=True, help=flags.VICTIM_HELP)
    parser.add_argument("--data", required=True, help="a file, a Hub data set, or mr, imdb, sst2, mnli or snli")
    parser.add_argument("--out", required=True, help="the run folder; the same command resumes it")
    flags.add_settings(parser)
    parser.add_argument("--devices", type=int, default=1, help="share the rows among this many GPUs or processes")
    parser.add_argument("--fail-above", type=flags.rate, metavar="RATE", help="exit with 3 if the ASR is higher")
    endpoint_flags.add_endpoint_flags(parser)
    return parser


def _launcher_shard() -> tuple[int, int, int] | None:
    """This process's rank, the number of ranks and its local rank, under srun or torchrun."""
    for names in (
        ("RANK", "WORLD_SIZE", "LOCAL_RANK"),
        ("SLURM_PROCID", "SLURM_STEP_NUM_TASKS", "SLURM_LOCALID"),
    ):
        if all(name in os.environ for name in names):
            rank, count, local = (int(os.environ[name]) for name in names)
            if count > 1:
                return rank, count, local
    return None


def main() -> None:
    args = build_parser().parse_args()
    with command():
        settings = flags.read_settings(args)
        checked = AttackSettings(**settings)
        from semdom.api.attack import attack, attack_shard
        from semdom.api.run import Run
        from semdom.attacks.runner import Shard
        from semdom.report.terminal import print_run

        victim = endpoint_flags.read_victim(args.victim, args)
        if shard := _launcher_shard():
            attack_shard(victim, args.data, args.out, checked, Shard(*shard), progress=sys.stderr.isatty())
            if not (Path(args.out) / "summary.json").exists():
                return  # the last rank to finish reports
        else:
            attack(victim, args.data, args.out, devices=args.devices, **settings)
        run = Run(args.out)
        print_run(run.summary, run.rows())
        print(f"Results and report.html are in {run.path}")
        exit_if_above(run.metrics["asr"], args.fail_above, run.summary["inconclusive"])
