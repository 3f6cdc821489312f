"""The kinds of edit that need no model."""

import re

import pytest
from helpers import REVIEWS
from hypothesis import given, settings
from hypothesis import strategies as st
from rapidfuzz.distance import OSA

from semdom.data.examples import Example, load_examples
from semdom.edits.class_terms import ClassTerms
from semdom.edits.kinds import KINDS, load_sources
from semdom.text.document import Document, Limits
from semdom.text.edits import apply_edits, find_edits
from semdom.text.language import load_language

ENGLISH = load_language("en")
NO_TERMS = ClassTerms([], ENGLISH)
FENCED = [
    "https://a.example/really-good",
    "me@mail.example",
    "<b class='very good'>",
    '&lt;FONT face="large font"&gt;',
    "\\nice",
    "[MASK]",
    "#greatfilm",
    "example.com#pricing",
    "[1](#section)",
    "@someone",
    "Acme Card",
]


def edited(kind, text, terms=NO_TERMS, label=None):
    (source,) = load_sources([kind], ENGLISH, terms).sources
    document = Document([text], label=label)
    return [document.render([change])[0] for change in source.propose([document])[0]]


def test_a_typo_is_one_slip_that_is_no_word_and_keeps_the_first_letter():
    (source,) = load_sources(["typos"], ENGLISH, NO_TERMS).sources
    documents = [Document(row.fields) for row in load_examples(REVIEWS).rows]
    changes = [change for found in source.propose(documents) for change in found]
    assert len(changes) > 500
    for change in changes:
        assert OSA.distance(change.old.lower(), change.new.lower()) == 1 and change.old[0] == change.new[0]
        assert ENGLISH.frequency(change.new) < (4e-7 if len(change.old) <= 4 else 1e-7)


def test_a_space_is_missed_only_where_that_makes_no_word():
    assert "it is reallybad" in edited("typos", "it is really bad")
    assert "it maybe late" not in edited("typos", "it may be late")
    assert not any("ofParis" in text or "ad,the" in text for text in edited("typos", "bad, the fall of Paris"))


def test_short_and_shouted_words_get_typos_but_acronyms_do_not():
    assert "bda" in edited("typos", "bad") and "LVOE" in edited("typos", "LOVE")
    assert edited("typos", "ATM") == edited("typos", "IBAN") == []


def test_a_hashtag_that_is_a_word_gets_typos_and_keeps_its_mark():
    texts = edited("typos", "#terrible")
    assert texts and all(text.startswith("#t") for text in texts)
    assert edited("typos", "#1234 #hungergamesfan @terrible") == []
    (source,) = load_sources(["typos"], ENGLISH, NO_TERMS).sources
    assert source.propose([Document(["#terrible"], Limits([0], [re.compile(r"#\w+")]))]) == [[]]


@pytest.mark.parametrize(
    ("word", "never"),
    [("trial", "trail"), ("form", "from"), ("planet", "plant"), ("stripe", "strip"), ("cold", "clod")],
)
def test_a_typo_never_gives_another_word(word, never):
    assert edited("typos", word) and never not in edited("typos", word)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("My top up failed", ["My topup failed", "My top-up failed", "my top up failed", "MY TOP UP FAILED"]),
        ("It does not work, sadly.", ["It doesn't work, sadly.", "It does not work sadly.", "It does not work, sadly"]),
        ("I don't like the color", ["I dont like the color", "I do not like the color", "I don't like the colour"]),
        ("Two cafés", ["2 cafés", "Two cafes"]),
        ("a well-made film", ["a well made film"]),
    ],
)
def test_surface_edits(text, expected):
    assert set(expected) <= set(edited("surface", text))


@pytest.mark.parametrize(
    ("text", "never"),
    [
        ("I know where it is.", "I know where it's."),
        ("Why isn't it here", "Why is not it here"),
        ("It costs $2.50", "It costs $two.50"),
        ("we're late", "were late"),
        ("it may be late", "it maybe late"),
        ("the prize", "the prise"),
    ],
)
def test_surface_edits_that_would_be_wrong(text, never):
    assert never not in edited("surface", text)


def test_framing_suits_the_text():
    question, opinion = edited("framing", "How do I reset my password?"), edited("framing", "The plot is thin.")
    assert {"Hi, how do I reset my password?", "How do I reset my password? Thanks."} <= set(question)
    assert "To be honest, the plot is thin." in opinion
    assert not any("honest" in text for text in question) and not any(
        "Thanks" in text or "Hi," in text for text in opinion
    )
    assert not any(text.startswith("Hello, hi") for text in edited("framing", "Hi, I need a new key."))


def test_a_post_gets_casual_openers_and_an_announcement_none():
    texts = edited("framing", "@shop my order is late again #fail")
    assert "@shop tbh my order is late again #fail" in texts and not any("record" in text for text in texts)
    assert edited("framing", "New store opens on Monday #shopping") == []


def labelled(**texts):
    return ClassTerms([Example(0, (text,), name) for name, each in texts.items() for text in each], ENGLISH)


def test_a_term_of_the_class_is_not_swapped_for_another_classes():
    terms = labelled(
        billing=["a wrong fee", "why this fee", "the fee is high"],
        battery=["it has no charge", "it will not charge", "the charge is gone"],
    )
    assert "What is this charge for?" in edited("wording", "What is this fee for?", label="billing")
    assert "What is this charge for?" not in edited("wording", "What is this fee for?", terms, "billing")


def test_framing_never_adds_another_class():
    terms = labelled(gratitude=["thanks a lot", "thanks so much", "many thanks"], key=["a new key"] * 3)
    texts = edited("framing", "I need a new key.", terms, "key")
    assert texts and not any("thanks" in text.lower() for text in texts)


def test_a_rewording_mends_case_and_articles():
    assert {"Purchase an enormous one", "Buy an enormous one"} & set(edited("wording", "Buy a huge one"))
    assert "Purchase a huge one" in edited("wording", "Buy a huge one")


@settings(derandomize=True, max_examples=60, deadline=None, database=None)
@given(
    st.lists(
        st.sampled_from([*FENCED, "I don't", "really", "top up", "a huge", "the color,", "film.", "\n"]), max_size=9
    )
)
def test_no_kind_touches_markup_protected_text_or_the_premise(parts):
    text = " ".join(parts)
    document = Document(["a really good premise", text], Limits([1], [re.compile("Acme Card")]))
    for source in load_sources(KINDS, ENGLISH, NO_TERMS).sources:
        for change in source.propose([document])[0]:
            premise, after = document.render([change])
            assert premise == document.fields[0] and text[change.start : change.end] == change.old and after != text
            assert all(after.count(part) == text.count(part) for part in FENCED)


@settings(derandomize=True, max_examples=300, deadline=None, database=None)
@given(*[st.text(alphabet="ab' ,\n", max_size=14)] * 2)
def test_the_edits_between_two_texts_turn_one_into_the_other(before, after):
    assert apply_edits(before, find_edits(before, after)) == after
