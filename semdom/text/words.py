"""Words and sentences as character spans of a string that never changes."""

import re
from typing import NamedTuple

import regex

# Every repeat is bounded or can start at few places, so that no text takes more than linear time.
_TOKEN = regex.compile(
    r"""(?P<opaque>
          (?:https?://|www\.)\S+                            # URL
        | (?<![\w.+-])[\w.+-]++@[\w-]+(?:\.[\w-]+)+         # e-mail address
        | </?[A-Za-z][^<>\n]{0,200}>                        # markup
        | &(?:amp;)?lt;/?[A-Za-z](?:(?!&(?:amp;)?lt;)[^<>\n]){0,200}?(?:&(?:amp;)?gt;|>)
        | &\#?\w+;
        | \\[nrtux]\w*                                      # a written escape, and the word that it runs into
        | \[[A-Z_]+\] | \{\{?\w+\}\}?                       # model tokens and placeholders
        | (?<=\]\()\#\w+\)                                  # the target of a link in Markdown
        | [@\#]\w+                                          # handle or hashtag
        | (?<!\w\.)\w++(?:\.\w+){0,8}?\.(?:com|org|net|edu|gov|io)\b(?:\#\w+)?   # bare domain
      )
      | [\p{L}\p{N}_]\w*(?:['’-][\p{L}\p{N}_]\w*)*""",
    regex.VERBOSE,
)
_PLAIN = re.compile(r"[A-Za-z]+(?:-[A-Za-z]+)*")
LETTERS = regex.compile(r"(?<!\w)[\p{L}\p{M}]++(?![\w'’])")
_LONGEST_WORD = 45
_SENTENCE_END = re.compile(r"""(?:(?<=[.!?])|(?<=[.!?]["'”’)]))\s+|\n\s*|(?:<br\s*/?>\s*)+""")
_ABBREVIATION = re.compile(r"\b(?:Mr|Mrs|Ms|Dr|St|Jr|vs|e\.g|i\.e|[A-Z])\.$")


class Span(NamedTuple):
    start: int
    end: int


class Word(NamedTuple):
    text: str
    start: int
    end: int
    # An address, markup or the like, which is never edited.
    opaque: bool = False

    @property
    def is_plain(self) -> bool:
        return is_plain(self.text)

    @property
    def is_hashtag(self) -> bool:
        """Of letters alone: "#1234" is a reference."""
        return self.text[0] == "#" and self.text[1:].isalpha()


class Slot(NamedTuple):
    """A word or phrase in its context."""

    before: str
    word: str
    after: str


def is_plain(word: str) -> bool:
    """Whether a token is English letters alone, and so may be replaced or be a replacement."""
    return len(word) <= _LONGEST_WORD and _PLAIN.fullmatch(word) is not None


def find_words(text: str) -> list[Word]:
    return [Word(match[0], *match.span(), match.lastgroup is not None) for match in _TOKEN.finditer(text)]


def find_sentences(text: str) -> list[Span]:
    spans, start = [], 0
    for gap in _SENTENCE_END.finditer(text):
        if not _ABBREVIATION.search(text, max(start, gap.start() - 5), gap.start()):
            spans.append(Span(start, gap.start()))
            start = gap.end()
    spans.append(Span(start, len(text)))
    return [span for span in spans if text[span.start : span.end].strip()]


def split_sentences(text: str) -> list[str]:
    return [text[start:end].strip() for start, end in find_sentences(text)]
