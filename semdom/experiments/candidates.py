"""Table 6: what several proposers suggest for one word."""

from collections.abc import Mapping

from semdom.errors import SemdomError
from semdom.models.proposer import Proposer
from semdom.text.words import Slot, find_words


def top_candidates(text: str, word: str, proposers: Mapping[str, str], count: int = 10) -> dict[str, list[str]]:
    """The top words of each named proposer, with the first occurrence of `word` masked."""
    found = next((each for each in find_words(text) if each.text.casefold() == word.casefold()), None)
    if found is None:
        raise SemdomError(f"The text has no word {word!r}.")
    slot = Slot(text[: found.start], found.text, text[found.end :])
    return {name: Proposer(source).fill_mask([(slot, count)])[0] for name, source in proposers.items()}
