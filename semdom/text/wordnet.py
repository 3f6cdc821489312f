"""Finding and opening WordNet. `python -m semdom.text.wordnet` checks that it can be had."""

import io
import shutil
import sys
import warnings
from functools import cache
from pathlib import Path
from typing import Any

import nltk
from nltk.corpus.reader import WordNetCorpusReader

from semdom.errors import SemdomError
from semdom.files import cache_folder, replacing

SYSTEM_FOLDER = Path("/usr/share/wordnet")
_LEXICOGRAPHER_FILES = 45


class _EnglishWordNet(WordNetCorpusReader):
    def open(self, file: str) -> Any:
        # Debian's copy lacks this table of file names, which nothing here uses.
        if file == "lexnames":
            return io.StringIO("".join(f"{number} file{number} 0\n" for number in range(_LEXICOGRAPHER_FILES)))
        return super().open(file)

    def map_wn(self, version: str = "wordnet") -> None:
        """Skip the seconds spent on mapping to multilingual WordNets."""


def _private_copy(source: Path) -> Path:
    copy = cache_folder() / "wordnet"
    copy.mkdir(mode=0o755, parents=True, exist_ok=True)
    for file in source.iterdir():
        if not (copy / file.name).exists():
            with replacing(copy / file.name) as partial:
                shutil.copyfile(file, partial)
                partial.chmod(0o644)
    return copy


def _on_data_path(folder: Path) -> str:
    nltk.data.path.append(str(folder))  # NLTK reads only below its data path
    return str(folder)


def _installed() -> Any:
    # NLTK refuses conda's hard-linked, group-writable files. Those of this environment are as trusted as its code.
    from_conda = Path(sys.prefix) / "lib/nltk_data/corpora/wordnet"
    if (from_conda / "data.noun").exists():
        return _on_data_path(_private_copy(from_conda))
    for name in ("corpora/wordnet", "corpora/wordnet.zip/wordnet/"):
        try:
            return nltk.data.find(name)
        except LookupError:
            continue
    return _on_data_path(SYSTEM_FOLDER) if (SYSTEM_FOLDER / "data.noun").exists() else None


@cache
def load_wordnet() -> WordNetCorpusReader:
    root, complaint = _installed(), io.StringIO()
    if root is None and nltk.download("wordnet", quiet=True, print_error_to=complaint):
        root = _installed()
    if root is None:
        # It may hold a remedy of its own, as when it refuses a proxy.
        reason = " ".join(complaint.getvalue().replace("[nltk_data]", "").split())
        raise SemdomError(
            "WordNet is missing and could not be downloaded. Run `apt-get install wordnet-base` or "
            "`conda install -c conda-forge nltk_data`, or set NLTK_DATA to a folder with corpora/wordnet."
            + (f" NLTK said: {reason}" if reason else "")
        )
    with warnings.catch_warnings(action="ignore"):
        return _EnglishWordNet(root, None)


if __name__ == "__main__":
    try:
        load_wordnet()
    except SemdomError as error:
        sys.exit(str(error))
