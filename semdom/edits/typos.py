"""Slips of typing that leave it plain which word was meant."""

import random
import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property, lru_cache
from itertools import islice, pairwise

from rapidfuzz import process
from rapidfuzz.distance import OSA

from semdom.edits.source import Source
from semdom.runs.records import TYPOS
from semdom.text.changes import Change
from semdom.text.document import Document
from semdom.text.language import Language
from semdom.text.words import LETTERS

# Each slip's share of the 52,519 one-letter misspellings in codespell's list, and the shortest word that it leaves
# readable. Only 2% of those touch the first letter, so no slip here does.
SLIPS = {
    "drop": (0.32, 6),
    "swap": (0.175, 3),
    "vowel": (0.09, 7),
    "double": (0.085, 3),
    "extra key": (0.06, 5),
    "wrong key": (0.05, 6),
    "undouble": (0.035, 5),
}
# Such as "http" or "pls", which are no words to misspell.
_NO_VOWEL = re.compile("[b-df-hj-np-tv-xz]+")
_REPEATS = re.compile(r"(.)(?=\1)")
_A_WORD = 12
# Anything commoner than this in running text counts as a word of its own. A rarer one is too rare to be recognised
# through a slip, unless it is long, as compounds are.
_WORD_FREQUENCY = 6e-8
_LONG_WORD = 9
# Nearly every short string is somebody's initials, and the slips of common words are in the list themselves.
_SHORT_WORD, _SHORT_WORD_FREQUENCY = 4, 4e-7
# Four capitals this common are a word that is shouted.
_SHOUTED = 3e-5
_RUN_TOGETHER = 15
_RIVALS = 30_000
NATURALNESS = 0.96


def most_typos(words: int) -> int:
    """One in a very short text, two in a sentence, three in a long one, and never more than five."""
    return 1 + bisect_right((5, 15, 45, 90), words)


class Typos(Source):
    kind = TYPOS
    share = 0.4

    def __init__(self, language: Language) -> None:
        self.language = language
        self.typos_of = lru_cache(maxsize=100_000)(self._typos_of)

    def most(self, document: Document) -> int:
        return most_typos(document.length)

    def changes(self, document: Document) -> Iterator[Change]:
        for field, word in document.editable_words():
            if word.is_hashtag and self.language.frequency(word.text[1:]) < _WORD_FREQUENCY:
                continue  # a tag that is no word is a name
            for part in LETTERS.finditer(word.text):
                old, start = part[0], word.start + part.start()
                if old[1:].islower() or (old.isupper() and not self._may_be_acronym(old)):
                    for typo in self.typos_of(old.lower()):
                        new = typo.upper() if old.isupper() else old[0] + typo[1:]
                        yield Change(field, start, start + len(old), old, new, TYPOS, NATURALNESS)
        for (field, first), (same, second) in pairwise(document.editable_words()):
            old = document.fields[field][first.start : second.end]
            if field == same and self.may_lose_its_space(old) and document.is_free(field, first.start, second.end):
                yield Change(field, first.start, second.end, old, old.replace(" ", ""), TYPOS, NATURALNESS)

    def may_lose_its_space(self, words: str) -> bool:
        """Whether these are two known words that are still plain to see when they run together."""
        first, _, second = words.partition(" ")
        return (
            (first + second).isalpha()
            and second.islower()
            and len(first + second) <= _RUN_TOGETHER
            and min(map(self.language.frequency, (first, second))) >= _WORD_FREQUENCY
            and self.language.frequency(first + second) < _WORD_FREQUENCY
        )

    def _may_be_acronym(self, capitals: str) -> bool:
        return len(capitals) < 4 or (len(capitals) == 4 and self.language.frequency(capitals) < _SHOUTED)

    def slips(self, word: str) -> Iterator[tuple[str, int, str]]:
        """Each (slip, place, result) of a lower-case word."""
        keys = self.language.neighbouring_keys
        for place in range(1, len(word)):
            before, letter, after = word[:place], word[place], word[place + 1 :]
            results = [("double", letter * 2 + after)] if letter.isascii() and letter != after[:1] else []
            if after:
                results += [("undouble" if letter == after[0] else "drop", after)]
                results += [("swap", after[0] + letter + after[1:])]
                results += [("vowel", vowel + after) for vowel in self.language.confused_vowels.get(letter, "")]
                results += [("wrong key", key + after) for key in keys.get(letter, "")]
            results += [("extra key", letter + key + after) for key in keys.get(letter, "")]
            # With no list to tell a slip from another word, only long words are safe.
            shortest = 0 if self.language.words else 6
            for slip, rest in results:
                if len(word) >= max(SLIPS[slip][1], shortest) and before + rest != word:
                    yield slip, place, before + rest

    @cached_property
    def _common_by_initial(self) -> dict[str, list[str]]:
        groups = defaultdict(list)
        for word in islice(self.language.words, _RIVALS):
            groups[word[0]].append(word)
        return groups

    def rivals(self, word: str) -> list[str]:
        """The words that a slip of this one could be taken for. Its own endings mislead nobody."""
        least = self.language.frequency(word) / 3
        close = process.extract_iter(word, self._common_by_initial[word[0]], scorer=OSA.distance, score_cutoff=2)
        return [
            other
            for other, _, _ in close
            if self.language.words[other] >= least and not other.startswith(word) and not word.startswith(other)
        ]

    def is_readable(self, word: str, typo: str, rivals: list[str]) -> bool:
        commonest = _WORD_FREQUENCY
        if len(word) <= _SHORT_WORD and (rare := self.language.rare_words) and typo not in rare:
            commonest = max(commonest, min(_SHORT_WORD_FREQUENCY, self.language.frequency(word) / 100))
        # A doubled letter leaves the word whole, so it is taken for no other.
        is_whole = len(typo) > len(word) and _REPEATS.sub("", typo) == _REPEATS.sub("", word)
        return self.language.frequency(typo) < commonest and (
            is_whole or all(OSA.distance(typo, each) > 1 for each in rivals)
        )

    def _rates(self, word: str) -> list[tuple[float, int, str]]:
        """Each (rate, place, result). The results of a slip share its rate."""
        is_known = not self.language.words or self.language.frequency(word) >= _WORD_FREQUENCY
        if not (is_known or len(word) >= _LONG_WORD) or len(word) > 30 or _NO_VOWEL.fullmatch(word):
            return []
        by_slip = defaultdict(list)
        for slip, place, typo in self.slips(word):
            by_slip[slip].append((place, typo))
        return [(SLIPS[slip][0] / len(results), *each) for slip, results in by_slip.items() for each in results]

    def chances(self, word: str) -> dict[str, float]:
        """Every readable typo of a word, with its share of them."""
        rates: dict[str, float] = defaultdict(float)
        for rate, _, typo in self._rates(word):
            rates[typo] += rate
        rivals = self.rivals(word) if rates else []
        readable = {typo: rate for typo, rate in rates.items() if self.is_readable(word, typo, rivals)}
        total = sum(readable.values())
        return {typo: rate / total for typo, rate in readable.items()}

    def _typos_of(self, word: str) -> list[str]:
        """A draw at the rates of real slips. The word alone fixes it, so that a finding can be tried on other rows."""
        rng = random.Random(word)
        # A slip near the end leaves the stem whole, and so seldom matters to a model.
        draws = sorted((rng.expovariate(rate / place**0.5), typo) for rate, place, typo in self._rates(word))
        if not draws:
            return []
        rivals = self.rivals(word)
        typos = dict.fromkeys(typo for _, typo in draws)
        return list(islice((typo for typo in typos if self.is_readable(word, typo, rivals)), _A_WORD))
