import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from semdom.datamodules.triples import cached_triples, make_triple
from semdom.text.edits import apply_edits, swap_edits
from semdom.text.relations import relatives
from semdom.text.wordnet import load_wordnet
from semdom.text.words import find_words, split_sentences


def swapped(text, old, new):
    words = find_words(text)
    return apply_edits(text, swap_edits(text, words, [word.text for word in words].index(old), new))


@pytest.mark.parametrize(
    ("text", "old", "new", "expected"),
    [
        ("The painting in the inn", "inn", "hotel", "The painting in the hotel"),
        ("She said 'GREAT', didn’t she?", "GREAT", "fine", "She said 'FINE', didn’t she?"),
        ("A good  film", "good", "excellent", "An excellent  film"),
        ("an odd film", "odd", "unusual", "an unusual film"),
        ("an odd film", "odd", "unique", "a unique film"),
        ("a fair man", "fair", "honest", "an honest man"),
        ("A GOOD FILM", "GOOD", "odd", "AN ODD FILM"),
        ("Plan A works", "works", "operates", "Plan A operates"),
        ("Good.\r\nYes", "Good", "fine", "Fine.\r\nYes"),
    ],
)
def test_a_swap_keeps_case_spacing_and_articles(text, old, new, expected):
    assert swapped(text, old, new) == expected


@settings(derandomize=True, max_examples=200, deadline=None, database=None)
@given(st.text(alphabet="ab é’'-.<>/@[]\n😀1", max_size=40))
def test_words_lie_at_their_offsets(text):
    words = find_words(text)
    assert all(text[word.start : word.end] == word.text for word in words)
    assert all(first.end <= second.start for first, second in zip(words, words[1:], strict=False))


def test_markup_and_addresses_are_not_words_to_edit():
    text = "good [SEP] [MASK] <br /> https://a.example/good me@mail.example 😀 #good café 3rd don't"
    assert [word.text for word in find_words(text) if word.is_plain] == ["good"]


def test_sentences():
    text = 'Mr. Lee came. "Why?" Nobody knew<br /><br />The end'
    assert split_sentences(text) == ["Mr. Lee came.", '"Why?"', "Nobody knew", "The end"]


def test_relatives_are_inflected():
    assert "hated" in relatives("loved").antonyms
    assert "movies" in relatives("films").synonyms
    assert "weakest" in relatives("strongest").antonyms


def test_a_triple_replaces_the_same_fifth_of_the_content_words_in_both_copies():
    sentence = "The happy young man loved the big old quiet house and the beautiful rich town."
    triple = make_triple(sentence, 0.2, seed=0)
    changed = [
        [i for i, (a, b) in enumerate(zip(sentence.split(), copy.split(), strict=True)) if a != b]
        for copy in triple[1:]
    ]
    assert changed[0] == changed[1]
    assert len(changed[0]) == 2
    for index in changed[0]:
        assert triple.opposite.split()[index].strip(".") in relatives(sentence.split()[index].strip(".")).antonyms
    assert triple == make_triple(sentence, 0.2, seed=0)
    assert len({make_triple(sentence, 0.2, seed) for seed in range(5)}) > 1


def test_triples_are_cached(monkeypatch):
    sentences = ["The film is good.", "It is a teapot."]
    first = cached_triples(sentences, 0.2, 0)
    monkeypatch.setattr("semdom.datamodules.triples.make_triple", None)
    assert cached_triples(sentences, 0.2, 0) == first
    assert [triple.original for triple in first] == sentences[:1]


def test_wordnet_opens_as_conda_installs_it(tmp_path, monkeypatch):
    folder = tmp_path / "lib/nltk_data/corpora/wordnet"
    folder.mkdir(parents=True)
    for name in set(load_wordnet().fileids()) - {"lexnames", "cntlist.rev", "index.sense"}:
        with load_wordnet().root.join(name).open() as file:
            (tmp_path / name).write_bytes(file.read())
        (tmp_path / name).chmod(0o664)
        (folder / name).hardlink_to(tmp_path / name)
    monkeypatch.setattr("sys.prefix", str(tmp_path))
    monkeypatch.setenv("SEMDOM_CACHE", str(tmp_path / "cache"))
    opened = load_wordnet.__wrapped__()
    assert str(tmp_path) in opened.root and opened.synsets("good")
