"""semdom: the jobs around training and attacking. Their work is in `jobs`, which is slow to import."""

import argparse
from pathlib import Path

import semdom
from semdom.cli import flags
from semdom.cli.common import command


def build_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="semdom", description="Work with the runs of semdom-attack.")
    parser.add_argument("--version", action="version", version=semdom.__version__)
    jobs = parser.add_subparsers(dest="job", required=True, metavar="JOB")

    def job(name: str, description: str) -> argparse.ArgumentParser:
        return jobs.add_parser(name, help=description, description=description)

    audit = job("audit", "judge whether each success kept its label and meaning and reads naturally")
    audit.add_argument("run", type=Path, help="a run folder, or a CSV log of TextAttack")
    audit.add_argument(
        "--labels",
        type=flags.comma_list,
        default=[],
        help="the classes' names in order, if they are numbered",
    )
    for role in ("label", "meaning", "fluency"):
        audit.add_argument(f"--{role}-judge", help="another model's id or folder, or file.py:name")
    audit.add_argument("--fail-above", type=flags.rate, metavar="RATE", help="exit with 3 if the sound rate is higher")

    quality = job("quality", "add Sem, Syn, sentence similarity, BLEU and chrF to a run")
    quality.add_argument("run", type=Path)
    quality.add_argument("--encoder", help="the sentence encoder: a Hub id, a folder, or 'use'")
    quality.add_argument("--syn-model", help="the masked language model for Syn, or 'none' (default: RoBERTa)")

    replay = job("replay", "put a run's successes to a new version of the victim")
    replay.add_argument("run", type=Path)
    replay.add_argument("--victim", required=True, help=flags.VICTIM_HELP)
    replay.add_argument("--out", type=Path, help="a CSV file for each example's verdict")
    replay.add_argument("--fail-above", type=flags.rate, metavar="RATE", help="exit with 3 if more still break it")
    transfer = job("transfer", "measure how often a run's successes fool other victims (Table 4)")
    transfer.add_argument("run", type=Path)
    transfer.add_argument("--victim", required=True, action="append", help="give it once for each victim")
    for each in (replay, transfer):
        each.add_argument("--labels", type=flags.comma_list, default=[], help="the victim's outputs in order")
        flags.add_endpoint_flags(each)

    compare = job("compare", "show several runs side by side in one page")
    compare.add_argument("runs", nargs="+", type=Path)
    compare.add_argument("--out", type=Path, required=True, help="the HTML file")

    export = job("export", "write a run's rows for other tools")
    export.add_argument("run", type=Path)
    export.add_argument("--csv", type=Path, help="every row, in TextAttack's columns")
    export.add_argument("--examples", type=Path, help="the successes under their true labels, as JSON Lines")

    candidates = job("candidates", "show what several proposers suggest for one word (Table 6)")
    candidates.add_argument("--text", required=True)
    candidates.add_argument("--word", required=True)
    candidates.add_argument("--checkpoint", required=True, action="append", help="give it once for each proposer")
    candidates.add_argument("--top", type=int, default=10)

    reproduce = job("reproduce", "run a grid of experiments and write the paper's tables and figures")
    reproduce.add_argument("grid", type=Path)
    reproduce.add_argument("--out", type=Path, required=True)
    reproduce.add_argument("--data-dir", help="a folder with local copies of the named data sets")
    reproduce.add_argument("--neighbours", help="for textfooler: counter-fitted vectors or a neighbour table")
    reproduce.add_argument("--stage", choices=["train", "attack", "measure", "report"], help="do only this stage")

    fetch = job("fetch", "download what a config, a grid or an attack needs, for machines without a network")
    fetch.add_argument("configs", nargs="*", type=Path, help="configs of train.py, or grids")
    fetch.add_argument("--victim", help="with --data and the flags below: an attack, as given to semdom-attack")
    fetch.add_argument("--data")
    fetch.add_argument("--audit", action="store_true", help="the audit's judges too")
    flags.add_settings(fetch)

    sheet = job("sheet", "export a blind, shuffled sheet of examples for people to rate")
    sheet.add_argument("runs", nargs="+", type=Path)
    sheet.add_argument("--out", type=Path, required=True, help="the folder for sheet.csv and key.json")
    sheet.add_argument("--n", type=int, default=50, help="examples from each run (default: 50)")
    sheet.add_argument("--seed", type=int, default=0)
    sheet.add_argument("--sound", action="store_true", help="only examples that passed the audit")

    ratings = job("ratings", "read filled-in sheets into scores and agreement")
    ratings.add_argument("sheets", nargs="+", type=Path, help="one file for each rater")
    ratings.add_argument("--key", type=Path, required=True)
    ratings.add_argument("--out", type=Path, help="a folder for the table as Markdown, LaTeX and CSV")
    return parser


def main() -> None:
    args = build_parser().parse_args()
    with command():
        from semdom.cli import jobs

        getattr(jobs, args.job)(args)


if __name__ == "__main__":
    main()
