"""Add Sem, Syn, sentence similarity, BLEU and chrF to a run."""

from argparse import ArgumentParser, Namespace
from pathlib import Path


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("run", type=Path)
    parser.add_argument("--encoder", help="the sentence encoder: a Hub id, a folder, or 'use'")
    parser.add_argument("--syn-model", help="the masked language model for Syn, or 'none' (default: RoBERTa)")


def run(args: Namespace) -> None:
    from semdom.api.quality import quality
    from semdom.report.terminal import print_run

    scored = quality(args.run, encoder=args.encoder, syn_model=args.syn_model)
    print_run(scored.summary, (), examples=0)
