"""TextFooler's synonyms: a word's nearest counter-fitted vectors (Mrkšić et al. 2016)."""

import io
import zipfile
from collections.abc import Callable, Sequence
from functools import cache
from pathlib import Path

import httpx
import numpy as np

from semdom.data.tables import read_table
from semdom.errors import SemdomError, first_line
from semdom.files import cache_folder, replacing
from semdom.text.words import is_plain

VECTORS_URL = (
    "https://raw.githubusercontent.com/nmrksic/counter-fitting/master/word_vectors/counter-fitted-vectors.txt.zip"
)
_COUNT = 50
_MIN_COSINE = 0.5

Lookup = Callable[[str], Sequence[str]]


def load_neighbours(source: str | None) -> Lookup:
    """From the published vectors (.txt or .zip; downloaded once if None) or a table of word and neighbours."""
    path = Path(source).expanduser() if source else _downloaded()
    if path.suffix in (".txt", ".zip"):
        return _from_vectors(path)
    columns = read_table(path).columns
    if not {"word", "neighbours"} <= columns.keys() or not all(
        isinstance(cell, list) for cell in columns["neighbours"]
    ):
        raise SemdomError(f"{path} needs a column 'word' and a column 'neighbours' of lists.")
    table = dict(zip(columns["word"], columns["neighbours"], strict=True))
    return lambda word: [other for other in table.get(word, ()) if is_plain(other)][:_COUNT]


def _downloaded() -> Path:
    path = cache_folder() / "counter-fitted-vectors.txt.zip"
    if not path.exists():
        try:
            content = httpx.get(VECTORS_URL, follow_redirects=True, timeout=60).raise_for_status().content
        except httpx.HTTPError as error:
            raise SemdomError(
                f"Cannot download {VECTORS_URL} ({type(error).__name__}). Pass a copy, or a table, with --neighbours."
            ) from error
        with replacing(path) as partial:
            partial.write_bytes(content)
    return path


def _from_vectors(path: Path) -> Lookup:
    try:
        if path.suffix == ".zip":
            with zipfile.ZipFile(path) as archive:
                content = archive.read(max(archive.infolist(), key=lambda entry: entry.file_size))
        else:
            content = path.read_bytes()
        lines = [line.split(maxsplit=1) for line in io.StringIO(content.decode("utf-8-sig")) if line.strip()]
        vectors = np.loadtxt((numbers for _, numbers in lines), dtype=np.float32, ndmin=2)
    except (ValueError, zipfile.BadZipFile) as error:
        raise SemdomError(f"{path} does not hold word vectors: {first_line(error)}") from error
    words = [word for word, _ in lines]
    index = {word: number for number, word in enumerate(words)}
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)

    @cache
    def lookup(word: str) -> Sequence[str]:
        if word not in index:
            return ()
        cosines = vectors @ vectors[index[word]]
        close = np.flatnonzero(cosines >= _MIN_COSINE)
        nearest = (words[other] for other in close[np.argsort(-cosines[close], kind="stable")])
        return [other for other in nearest if other != word and is_plain(other)][:_COUNT]

    return lookup
