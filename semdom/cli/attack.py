"""semdom-attack: attack a classifier and write a run folder."""

import argparse
import sys
from functools import partial
from pathlib import Path

from semdom.attacks.settings import AttackSettings
from semdom.cli import endpoint_flags, flags
from semdom.cli.common import command, gated
from semdom.cli.launcher import launcher_rank


def build_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description="Find small edits that fool a text classifier.")
    parser.add_argument("--victim", required=True, help=flags.VICTIM_HELP)
    parser.add_argument("--data", required=True, help="a file, a Hub data set, or mr, imdb, sst2, mnli or snli")
    parser.add_argument("--out", required=True, help="the run folder; the same command resumes it")
    flags.add_settings(parser)
    parser.add_argument("--devices", type=int, default=1, help="share the rows among this many GPUs or processes")
    flags.add_gate(parser, baseline=True)
    endpoint_flags.add_endpoint_flags(parser)
    return parser


def main() -> None:
    args = build_parser().parse_args()
    with command():
        settings = AttackSettings(**flags.read_settings(args))
        from semdom.api.attack import attack_shard, on_devices
        from semdom.api.gate import Gate
        from semdom.api.run import Run
        from semdom.attacks.runner import Shard
        from semdom.report.terminal import print_comparison, print_run, say

        gate = Gate(args.fail_above, args.baseline, args.junit, args.marks)
        victim = endpoint_flags.read_victim(args.victim, args)
        job = partial(attack_shard, victim, args.data, args.out, settings, gate=gate)
        if rank := launcher_rank():
            job(Shard(*rank), progress=sys.stderr.isatty())
            if not (Path(args.out).expanduser() / "summary.json").exists():
                return  # the last rank to finish reports
        else:
            on_devices(partial(job, progress=True), args.devices)
        run = Run(args.out)
        print_run(run.summary, run.rows(), path=run.path)
        say(f"\nThe full report is {run.folder.report}")
        verdict = gate.judge(run)
        if verdict.comparison:
            print_comparison(verdict.comparison)
        with gated(announce=gate.can_fail):
            verdict.enforce()
