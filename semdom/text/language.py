"""What the edits need to know of a language. docs/languages.md explains its data file."""

import tomllib
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cache, cached_property
from pathlib import Path
from typing import Any

import regex

from semdom.errors import SemdomError
from semdom.files import ASSETS
from semdom.text.word_lists import frequencies

FOLDER = ASSETS / "languages"
ENGLISH = "en"
_SURFACE_KEYS = {"particles", "accents", "same", "rewrites"}
MARKS = ("question_starts", "request_starts", "request_marks", "personal_marks", "opening_marks", "closing_marks")
SORTS = ("request", "question", "personal", "statement", "post", "pair")
# Each row of keys starts this far to the right of the one above.
_STAGGER = 0.4


@dataclass(frozen=True, eq=False)
class Language:
    code: str
    name: str
    keyboard: list[str] = field(default_factory=list)
    confused_vowels: Mapping[str, str] = field(default_factory=dict)
    rare_words: list[str] = field(default_factory=list)
    capitalises_nouns: bool = False
    surface: Mapping[str, Any] = field(default_factory=dict)
    framing: Mapping[str, Any] = field(default_factory=dict)

    @cached_property
    def words(self) -> Mapping[str, float]:
        """Each case-folded word's share of running text, commonest first. Empty if there is no list."""
        return frequencies(self.code)

    def frequency(self, word: str) -> float:
        return self.words.get(word.casefold().replace("’", "'"), 0.0)

    @cached_property
    def neighbouring_keys(self) -> dict[str, str]:
        places = {key: (y, x + y * _STAGGER) for y, row in enumerate(self.keyboard) for x, key in enumerate(row)}
        return {
            key: "".join(
                other for other, (v, u) in places.items() if other != key and abs(y - v) <= 1 and abs(x - u) < 1.01
            )
            for key, (y, x) in places.items()
        }


def normal_code(code: str) -> str:
    """A code as typed (DE, pt-BR, German) in the form that is stored. The path of a data file stays as it is."""
    if code.endswith(".toml"):
        return code
    short = code.strip().lower().replace("_", "-").partition("-")[0]
    if short.isalpha() and len(short) in (2, 3):
        return short
    names = {load_language(path.stem).name.lower(): path.stem for path in sorted(FOLDER.glob("*.toml"))}
    if short not in names:
        raise SemdomError(
            f"--language takes a code such as {', '.join(names.values())}, or a .toml file, not {code!r}."
        )
    return names[short]


@cache
def load_language(code: str) -> Language:
    """A language without a data file still has the edits that need none."""
    path = Path(code).expanduser() if code.endswith(".toml") else FOLDER / f"{code}.toml"
    if not path.exists() and not code.endswith(".toml"):
        return Language(code, f"the language '{code}'")
    try:
        language = Language(path.stem, **tomllib.loads(path.read_text(encoding="utf-8-sig")))
        for pattern, _ in language.surface.get("rewrites", []):
            regex.compile(pattern, regex.I)
    except (OSError, ValueError, TypeError, regex.error) as error:
        raise SemdomError(f"{path} is not a language file: {error}") from error
    if unknown := [
        *(language.surface.keys() - _SURFACE_KEYS),
        *(language.framing.keys() - {*MARKS, *SORTS, "always_capital"}),
    ]:
        raise SemdomError(f"{path} is not a language file: it has the unknown key {unknown[0]!r}.")
    return language
