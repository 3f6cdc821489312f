"""Attack each row of a JSON Lines file with a recipe of TextAttack 0.3.11. It runs in peer_setup.sh's environment.

It writes OUT/results.jsonl, and then OUT/summary.json with the seconds that the rows took, without any loading.

deepwordbug and pruthi are built by TextAttack. The four word-swap recipes are put together from its parts, as
MiniLM stands in for the Universal Sentence Encoder, and textfooler reads a table of 8 neighbours a word, not 50.
No recipe edits a premise. A batch is padded to its longest text, which is many times faster than TextAttack's 512.
"""

import argparse
import gzip
import json
import runpy
import signal
import time
from collections import OrderedDict
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any, NoReturn

import textattack
import torch
from textattack.attack_recipes import DeepWordBugGao2018, Pruthi2019
from textattack.constraints.grammaticality import PartOfSpeech
from textattack.constraints.overlap import MaxWordsPerturbed
from textattack.constraints.pre_transformation import InputColumnModification, RepeatModification, StopwordModification
from textattack.constraints.semantics.sentence_encoders import SentenceEncoder
from textattack.goal_functions import UntargetedClassification
from textattack.models.wrappers import HuggingFaceModelWrapper, ModelWrapper
from textattack.search_methods import GreedyWordSwapWIR
from textattack.transformations import WordSwap, WordSwapMaskedLM, WordSwapWordNet
from transformers import AutoModel, AutoModelForSequenceClassification, AutoTokenizer

ENCODER, MASKED_LM = "sentence-transformers/all-MiniLM-L6-v2", "google-bert/bert-base-uncased"
TYPO_RECIPES = {"deepwordbug": DeepWordBugGao2018, "pruthi": Pruthi2019}
# How each word-swap recipe chooses the order of the words.
WORD_ORDERS = {"pwws": "weighted-saliency", "textfooler": "delete", "bae": "delete", "bert-attack": "unk"}
STATUSES = {
    textattack.attack_results.SuccessfulAttackResult: "success",
    textattack.attack_results.FailedAttackResult: "failed",
    textattack.attack_results.SkippedAttackResult: "skipped",
}


def tight_batch(tokenizer: Any, texts: Any) -> Any:
    return tokenizer(texts, padding="longest", truncation=True, return_tensors="pt")


class TransformerVictim(HuggingFaceModelWrapper):
    def __call__(self, texts: list[Any]) -> torch.Tensor:
        with torch.no_grad():
            return self.model(**tight_batch(self.tokenizer, texts)).logits


class EstimatorVictim(ModelWrapper):
    def __init__(self, estimator: Any) -> None:
        self.model = estimator

    def __call__(self, texts: list[str]) -> torch.Tensor:
        # TextAttack puts a softmax on top of scores that do not quite sum to 1.
        return torch.nn.functional.normalize(torch.tensor(self.model.predict_proba(texts)).double(), p=1)


class MeanPooledSimilarity(SentenceEncoder):
    def __init__(self, threshold: float, **options: Any) -> None:
        super().__init__(threshold, metric="cosine", **options)
        self.tokenizer, self.encoder = AutoTokenizer.from_pretrained(ENCODER), AutoModel.from_pretrained(ENCODER)

    def encode(self, sentences: list[str]) -> torch.Tensor:
        batch = tight_batch(self.tokenizer, sentences)
        is_token = batch["attention_mask"].unsqueeze(-1)
        with torch.no_grad():
            return (is_token * self.encoder(**batch).last_hidden_state).sum(dim=1) / is_token.sum(dim=1)


class TableSwap(WordSwap):
    def __init__(self, path: Path) -> None:
        super().__init__()
        self.neighbours = {}
        for line in gzip.decompress(path.read_bytes()).splitlines():
            entry = json.loads(line)
            self.neighbours[entry["word"]] = list(filter(str.isalpha, entry["neighbours"]))

    def _get_replacement_words(self, word: str) -> list[str]:
        return [other for other in self.neighbours.get(word.lower(), ()) if other != word]


def wrap_victim(source: str, stock: bool) -> tuple[ModelWrapper, list[Any]]:
    """Also gives the classes, in the order of the scores."""
    script, is_object, name = source.rpartition(".py:")
    if is_object:
        estimator = runpy.run_path(f"{script}.py")[name]
        return EstimatorVictim(estimator), list(estimator.classes_)
    model = AutoModelForSequenceClassification.from_pretrained(source)
    classes = [model.config.id2label[number] for number in range(model.config.num_labels)]
    wrapper = HuggingFaceModelWrapper if stock else TransformerVictim
    return wrapper(model, AutoTokenizer.from_pretrained(source)), classes


def word_constraints(recipe: str) -> list[Any]:
    if recipe == "pwws":
        return []
    if recipe == "bert-attack":
        return [MaxWordsPerturbed(max_percent=0.4), MeanPooledSimilarity(0.2)]
    window = {"window_size": 15, "skip_text_shorter_than_window": True, "compare_against_original": recipe == "bae"}
    return [PartOfSpeech(), MeanPooledSimilarity(0.8, **window)]


def word_swap(args: argparse.Namespace) -> WordSwap:
    if args.recipe == "pwws":
        return WordSwapWordNet()
    if args.recipe == "textfooler":
        return TableSwap(args.neighbours)
    most = 50 if args.recipe == "bae" else 8
    swap = WordSwapMaskedLM(args.recipe, MASKED_LM, max_candidates=most, min_confidence=0.0)
    if not args.stock:
        swap._encode_text = partial(tight_batch, swap._lm_tokenizer)
    return swap


def assemble(args: argparse.Namespace, victim: ModelWrapper) -> Any:
    if args.recipe in TYPO_RECIPES:
        own = TYPO_RECIPES[args.recipe].build(victim)
        constraints = own.pre_transformation_constraints + own.constraints
        swap, search = own.transformation, own.search_method
    else:
        constraints = [RepeatModification(), StopwordModification(), *word_constraints(args.recipe)]
        swap, search = word_swap(args), GreedyWordSwapWIR(WORD_ORDERS[args.recipe])
    constraints.append(InputColumnModification(["premise", "hypothesis"], {"premise"}))
    return textattack.Attack(UntargetedClassification(victim, query_budget=args.budget), constraints, swap, search)


@contextmanager
def time_limit(seconds: int) -> Iterator[None]:
    def expire(*_: object) -> NoReturn:
        raise TimeoutError

    signal.signal(signal.SIGALRM, expire)
    signal.alarm(seconds)
    try:
        yield
    finally:
        signal.alarm(0)


def attack_row(attack: Any, row: dict[str, Any], classes: list[str], seconds: int) -> dict[str, Any]:
    inputs = OrderedDict((name, row[name]) for name in ("text", "premise", "hypothesis") if name in row)
    texts = list(inputs.values())
    record = {"label": row["label"], "original": texts, "status": "failed", "adversarial": texts}
    try:
        with time_limit(seconds):
            result = attack.attack(inputs, classes.index(row["label"].lower()))
    except TimeoutError:
        return record | {"queries": attack.goal_function.num_queries, "timed_out": True}
    except Exception as error:  # its own, as bert-attack's on some emoji
        return record | {"queries": attack.goal_function.num_queries, "crashed": repr(error)}
    edited = result.perturbed_result.attacked_text.tokenizer_input
    edited = list(edited) if len(texts) > 1 else [edited]
    return record | {"status": STATUSES[type(result)], "adversarial": edited, "queries": result.num_queries}


def read_flags() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--recipe", required=True, choices=[*TYPO_RECIPES, *WORD_ORDERS])
    parser.add_argument("--victim", required=True, help="a Hugging Face model, or file.py:name of a scikit-learn one")
    parser.add_argument("--data", required=True, type=Path, help="text, or premise and hypothesis; and label")
    parser.add_argument("--out", required=True, type=Path)
    parser.add_argument("--budget", type=int, default=75, help="the most queries for one row")
    slow = "a row that takes longer has failed: bert-attack can spend many minutes on one rare word"
    parser.add_argument("--row-seconds", type=int, default=120, help=slow)
    parser.add_argument("--stock", action="store_true", help="pad as TextAttack does")
    parser.add_argument("--neighbours", type=Path, help="for textfooler: counterfitted_neighbours_top8.jsonl.gz")
    args = parser.parse_args()
    if args.recipe == "textfooler" and not args.neighbours:
        parser.error("textfooler needs --neighbours")
    return args


def main() -> None:
    args = read_flags()
    rows = [json.loads(line) for line in args.data.read_bytes().splitlines()]
    textattack.shared.utils.set_seed(0)
    victim, names = wrap_victim(args.victim, args.stock)
    attack, classes = assemble(args, victim), [str(name).lower() for name in names]
    args.out.mkdir(parents=True, exist_ok=True)
    summary = args.out / "summary.json"
    summary.unlink(missing_ok=True)
    started = time.perf_counter()
    with (args.out / "results.jsonl").open("w", buffering=1) as results:
        for number, row in enumerate(rows):
            results.write(json.dumps({"id": number} | attack_row(attack, row, classes, args.row_seconds)) + "\n")
    summary.write_text(json.dumps({"seconds": time.perf_counter() - started}))


if __name__ == "__main__":
    main()
