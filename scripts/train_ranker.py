"""Make semdom/assets/ranker.pt: label sampled swaps with two teacher models, then fit the ranker to them.

python scripts/train_ranker.py --data-dir DIR --work DIR
The labels are model-labelled. Neither teacher is, or shares weights with, a judge of the audit.
"""

import argparse
import random
from pathlib import Path

import numpy as np
import torch
from scipy.stats import mannwhitneyu
from torch.nn import functional

from semdom.attacks.settings import DEFAULT_ENCODER
from semdom.datamodules.examples import load_examples
from semdom.files import replacing
from semdom.models.encoder import TransformerEncoder
from semdom.models.entailment import Entailment
from semdom.models.fluency import Fluency
from semdom.models.proposer import Proposer, Slot
from semdom.models.ranker import WEIGHTS, Ranker
from semdom.models.shortlist import Shortlister, is_replaceable
from semdom.text.edits import apply_edits, swap_edits
from semdom.text.inflection import is_common_word
from semdom.text.words import find_words, split_sentences

PROPOSER = "distilbert/distilbert-base-uncased"
MEANING_TEACHER = "cross-encoder/nli-deberta-v3-base"
FLUENCY_TEACHER = "HuggingFaceTB/SmolLM2-135M"
SHARES = {"imdb": 0.55, "mnli": 0.25, "snli": 0.2}
CHUNK, SITES, SWAPS = 200, 3, 3


def short_sentences(data_dir, count):
    rng, chosen = random.Random(0), []
    for name, share in SHARES.items():
        rows = load_examples(name, split="train", data_dir=data_dir).rows
        pool = [text for row in rng.sample(rows, 4000) for text in split_sentences(row.fields[-1])]
        chosen += rng.sample([text for text in pool if 5 <= len(text.split()) <= 14], round(share * count))
    rng.shuffle(chosen)
    return [text.lower() if rng.random() < 0.3 else text for text in chosen]


def label_chunk(sentences, shortlister, meaning, fluency, seed):
    rng, sites = np.random.default_rng(seed), []
    for text in sentences:
        words = find_words(text)
        usable = [
            index
            for index, word in enumerate(words)
            if word.is_plain
            and (index == 0 or word.text.islower())
            and is_replaceable(word.text.lower())
            and is_common_word(word.text.lower())
        ]
        sites += [(text, words, index) for index in rng.permutation(usable)[:SITES]]
    slots = [Slot(text[: words[i].start], words[i].text, text[words[i].end :]) for text, words, i in sites]
    swaps, pairs = [], []
    for (text, words, index), found in zip(sites, shortlister(slots), strict=True):
        if not found.words:
            continue
        # Favour words that fit and are close, as those are the ones that an attack must tell apart.
        appeal = 0.25 * found.features[:, 0] + 3 * (found.features[:, 3] + found.features[:, 4])
        for pick in np.argsort(-(appeal.numpy() + rng.gumbel(size=len(appeal))))[:SWAPS]:
            swaps.append((found.features[pick], found.old_vector, found.new_vectors[pick]))
            pairs.append((text, apply_edits(text, swap_edits(text, words, index, found.words[pick]))))
    texts = list(dict.fromkeys(text for pair in pairs for text in pair))
    log_prob = dict(zip(texts, fluency.log_prob(texts), strict=True))
    entailed = torch.tensor([answer["entailment"] for answer in meaning.infer(pairs)])
    entails = torch.tensor([answer["entailment"] for answer in meaning.infer([pair[::-1] for pair in pairs])])
    drop = torch.tensor([log_prob[old] - log_prob[new] for old, new in pairs])
    return [*map(torch.stack, zip(*swaps, strict=True)), entailed, drop, entails]


def labelled_swaps(data_dir, work, count):
    paths = [work / f"labels-{start}.pt" for start in range(0, count, CHUNK)]
    if not all(path.exists() for path in paths):
        sentences = short_sentences(data_dir, count)
        shortlister = Shortlister(Proposer(PROPOSER), TransformerEncoder(DEFAULT_ENCODER))
        teachers = Entailment(MEANING_TEACHER), Fluency(FLUENCY_TEACHER)
        for number, path in enumerate(paths):
            if not path.exists():
                chunk = sentences[number * CHUNK : (number + 1) * CHUNK]
                with replacing(path) as partial:
                    torch.save(label_chunk(chunk, shortlister, *teachers, number), partial)
                print(f"labelled {number + 1}/{len(paths)}", flush=True)
    return [torch.load(path, weights_only=True) for path in paths]


def kept_meaning(entailed, entails):
    """A more general word is true of the original but says less, so it counts as less than a synonym."""
    return entailed * (0.45 + 0.55 * entails)


def fit(features, old, new, entailed, drop, entails, epochs=25):
    torch.manual_seed(0)
    sizes = {"features": features.shape[1], "dimensions": old.shape[1]}
    ranker = Ranker(**sizes)
    optimizer = torch.optim.AdamW(ranker.parameters(), 3e-3, weight_decay=0.3)
    batches = len(features) // 128
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, 6e-3, total_steps=epochs * batches)
    for _ in range(epochs):
        for rows in torch.randperm(len(features)).tensor_split(batches):
            meaning, lost = ranker(features[rows], old[rows], new[rows])
            loss = functional.binary_cross_entropy_with_logits(meaning, kept_meaning(entailed, entails)[rows])
            (loss + 0.1 * functional.huber_loss(lost, drop[rows], delta=2.0)).backward()
            optimizer.step()
            optimizer.zero_grad()
            schedule.step()
    return sizes, ranker.eval()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data-dir", help="local copies of imdb, mnli and snli (default: the Hub)")
    parser.add_argument("--work", type=Path, required=True, help="keeps the labels, so that the script resumes")
    parser.add_argument("--sentences", type=int, default=1600)
    args = parser.parse_args()
    held, *chunks = labelled_swaps(args.data_dir, args.work, args.sentences)
    train = [torch.cat(column) for column in zip(*chunks, strict=True)]
    sizes, ranker = fit(*train)
    with torch.no_grad():
        meaning, lost = ranker(*held[:3])
    kept = kept_meaning(held[3], held[5]) > 0.5
    auc = mannwhitneyu(meaning[kept], meaning[~kept]).statistic / (kept.sum() * (~kept).sum())
    print(
        f"{len(train[0])} swaps fitted. "
        f"On {len(kept)} from other sentences, {kept.float().mean():.0%} keep the meaning:"
    )
    print(f"meaning AUC {auc:.3f}; drop error {(lost - held[4]).std():.2f} nats, of a spread of {held[4].std():.2f}")
    torch.save({"sizes": sizes, "weights": ranker.state_dict()}, WEIGHTS)


if __name__ == "__main__":
    main()
