"""Show what several proposers suggest for one word (Table 6)."""

from argparse import ArgumentParser, Namespace


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--text", required=True)
    parser.add_argument("--word", required=True)
    parser.add_argument("--checkpoint", required=True, action="append", help="give it once for each proposer")
    parser.add_argument("--top", type=int, default=10)


def run(args: Namespace) -> None:
    from semdom.experiments.candidates import top_candidates
    from semdom.report.terminal import print_table

    found = top_candidates(args.text, args.word, {source: source for source in args.checkpoint}, max(1, args.top))
    print_table(["Proposer", "Candidates"], ([name, ", ".join(words)] for name, words in found.items()))
