"""The Sem and Syn scores of AEON (Huang et al. 2022), and plain sentence similarity."""

import math
from collections.abc import Callable, Sequence
from statistics import fmean

from rapidfuzz.distance import Levenshtein

from semdom.models.encoder import Encoder
from semdom.text.words import split_sentences

Pair = tuple[str, str]
TokenLogProbs = Callable[[Sequence[str]], Sequence[Sequence[float]]]
_REACH = 2


def cosines(pairs: Sequence[Pair], encoder: Encoder) -> list[float]:
    texts = list(dict.fromkeys(text for pair in pairs for text in pair))
    vectors = dict(zip(texts, encoder.embed(texts) if texts else [], strict=True))
    return [float(vectors[first] @ vectors[second]) for first, second in pairs]


def _changed_sentences(original: str, edited: str) -> Pair:
    old, new = split_sentences(original), split_sentences(edited)
    shared = set(old) & set(new)
    return " ".join(text for text in old if text not in shared), " ".join(text for text in new if text not in shared)


def edit_windows(original: str, edited: str, encoder: Encoder) -> list[Pair]:
    """The word pieces in [p - 2, p + 2) around each edit, in both texts, with overlapping windows merged."""
    texts = (original, edited)
    spans = [encoder.piece_spans(text) for text in texts]
    pieces = [[text[start:end] for start, end in found] for text, found in zip(texts, spans, strict=True)]
    windows: list[list[list[int]]] = []
    for edit in Levenshtein.editops(*pieces):
        window = [[max(0, position - _REACH), position + _REACH] for position in (edit.src_pos, edit.dest_pos)]
        if windows and window[0][0] < windows[-1][0][1]:
            window = [[old[0], new[1]] for old, new in zip(windows.pop(), window, strict=True)]
        windows.append(window)

    def cut(side: int, first: int, last: int) -> str:
        inside = spans[side][first:last]
        return texts[side][inside[0][0] : inside[-1][1]] if inside else ""

    return [(cut(0, *old), cut(1, *new)) for old, new in windows]


def sem_scores(pairs: Sequence[Pair], encoder: Encoder) -> list[float]:
    """0.7 s + 0.2 mean(c) + 0.1 min(c), with s the cosine of the changed sentences and c those of the windows."""
    changed = [_changed_sentences(*pair) for pair in pairs]
    groups = [[pair, *edit_windows(*pair, encoder)] for pair in changed]
    values = iter(cosines([pair for group in groups for pair in group], encoder))
    scores = []
    for group in groups:
        whole, *local = [next(values) for _ in group]
        scores.append(0.7 * whole + 0.2 * fmean(local or [1.0]) + 0.1 * min(local, default=1.0))
    return scores


def piece_log_probs(texts: Sequence[str], model: TokenLogProbs) -> list[list[float]]:
    """Each word piece's log-probability when it alone is masked, sentence by sentence."""
    sentences = [split_sentences(text) for text in texts]
    distinct = list(dict.fromkeys(sentence for text in sentences for sentence in text))
    scores = dict(zip(distinct, model(distinct) if distinct else [], strict=True))
    return [[score for sentence in text for score in scores[sentence]] or [0.0] for text in sentences]


def syn_aeon(log_probs: Sequence[float]) -> float:
    """As AEON's code has it: 0.6 min(p) + 0.4 mean(p)."""
    return 0.6 * math.exp(min(log_probs)) + 0.4 * fmean(map(math.exp, log_probs))


def syn_perplexity(log_probs: Sequence[float]) -> float:
    """As the paper words it: the reciprocal of the (pseudo-)perplexity."""
    return math.exp(fmean(log_probs))
