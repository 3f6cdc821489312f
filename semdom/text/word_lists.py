"""wordfreq's lists of words, and telling the language of texts by them."""

import math
from collections import Counter
from collections.abc import Iterable, Mapping
from functools import cache
from itertools import islice

import regex

from semdom.errors import SemdomError
from semdom.text.words import find_words

UNKNOWN = "und"
_SAMPLE_WORDS = 3000
# The frequency of a word that a list lacks: a tenth of the rarest that the short lists hold.
_UNSEEN = 1e-7
# Another language is plain to see when it makes the texts this many nats likelier: a word, and in all.
_PLAIN_A_WORD, _PLAIN_IN_ALL = 1.0, 12.0
# With this share of their words among a language's commonest, texts are compared with no other.
_COMMONEST, _SURE_SHARE = 300, 0.4
# Fewer distinct words than this, most of them in no list, may be names or jargon.
_ENOUGH_UNKNOWN = 25
_WITHOUT_SPACES = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\p{Tibetan}]")


@cache
def frequencies(code: str, size: str = "best") -> Mapping[str, float]:
    import wordfreq

    return wordfreq.get_frequency_dict(code, size) if code in wordfreq.available_languages(size) else {}


def _sample(texts: Iterable[str]) -> Counter[str]:
    words = (word.text.casefold() for text in texts for word in find_words(text[:2000]) if word.text.isalpha())
    return Counter(islice(words, _SAMPLE_WORDS))


def likely_language(texts: Iterable[str], expected: str) -> str:
    """`expected`, unless the texts are plainly in another language. UNKNOWN is one that no list knows."""
    import wordfreq

    words = _sample(texts)
    letters = "".join(words.elements())
    if 2 * len(_WITHOUT_SPACES.findall(letters)) > len(letters):
        raise SemdomError("These texts are in a language written without spaces, which semdom cannot edit.")
    total, own = words.total(), frequencies(expected, "small")
    if sum(words[word] for word in islice(own, _COMMONEST)) >= _SURE_SHARE * total:
        return expected

    def fit(code: str) -> float:
        known = frequencies(code, "small")
        return sum(count * math.log(known.get(word, _UNSEEN)) for word, count in words.items())

    best = max(sorted(wordfreq.available_languages("small")), key=fit)
    known = frequencies(best, "small")
    if 2 * sum(count for word, count in words.items() if word in known) < total:
        return UNKNOWN if own and len(words) >= _ENOUGH_UNKNOWN else expected
    is_plain = fit(best) - fit(expected) >= max(_PLAIN_A_WORD * total, _PLAIN_IN_ALL)
    # Without a list of its own, the expected language is only told apart from English: its relatives would fit too.
    return best if is_plain and (own or best == "en") else expected
