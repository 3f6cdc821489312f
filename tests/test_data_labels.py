import json

import datasets
import pandas as pd
import pytest

from semdom import SemdomError
from semdom.data.examples import Example, fingerprint, load_examples
from semdom.data.names import label_key, label_name
from semdom.data.writing import write_examples

TAGS = [("anger", "joy"), ("joy",), (), ("anger",)]


def labels_of(cells, **options):
    return [row.label for row in load_examples({"text": ["a text"] * len(cells), "label": cells}, **options).rows]


@pytest.mark.parametrize(
    "cells",
    [
        [["Joy", "anger"], ["joy"], [], "anger"],
        ["joy|anger", "joy", "", "anger"],
        ["joy; anger", "joy", None, "anger"],
        ["Joy, anger", "joy", "", "anger"],
        ["['joy', 'anger']", '["joy"]', "[]", "['anger']"],
        ["['joy' 'anger']", "['joy']", "[]", "['anger']"],
    ],
)
def test_several_labels_in_a_cell(cells):
    assert labels_of(cells) == TAGS


def test_several_numbered_labels():
    assert labels_of(["2,14", "2", "7"]) == [("14", "2"), ("2",), ("7",)]
    assert labels_of([[0.0, 1.0, 1.0], [0, 0, 0], None]) == [("1", "2"), (), None]
    kind = datasets.Sequence(datasets.ClassLabel(names=["joy", "anger"]))
    dataset = datasets.Dataset.from_dict({"text": list("abcd"), "labels": [[0, 1], [0], [], [1]]})
    assert [row.label for row in load_examples(dataset.cast_column("labels", kind)).rows] == TAGS


def test_a_column_for_each_class(tmp_path):
    path = tmp_path / "a.csv"
    path.write_text("id,text,Joy,anger\n1,a,1,1\n2,b,1.0,0\n3,c,0,0\n4,d,FALSE,TRUE\n5,e,-1,-1\n")
    examples = load_examples(path)
    assert [row.label for row in examples.rows] == [*TAGS, None]
    assert examples.spellings == {"joy": "Joy", "anger": "anger"}
    path.write_text("text,author,very toxic,spam\na,Ann,1,0\n")
    with pytest.raises(SemdomError, match="--label-column 'very_toxic,spam'"):
        load_examples(path)
    assert load_examples(path, label_column="very_toxic,spam").rows[0].label == ("very toxic",)
    with pytest.raises(SemdomError, match="'author' of"):
        load_examples(path, label_column="author,spam")


@pytest.mark.parametrize(
    "cells",
    [
        ["billing, other", "shipping"],
        ["billing, other", "billing", "shipping, other", "shipping"],
        ["billing|refund", "billing|invoice", "shipping|late"],
        ["+", "-", "none", "na"],
        ["*", "**", "***"],
    ],
)
def test_a_class_that_holds_a_separator_is_one_class(cells):
    assert labels_of(cells) == cells


def test_a_column_that_reads_both_ways_asks():
    cells = ["food, drink", "food", "drink", "arts, crafts", "toys, games"]
    with pytest.raises(SemdomError, match="'arts, crafts' .* one label or several"):
        labels_of(cells)
    assert labels_of(cells, label_column="label:one") == cells
    assert labels_of(cells, label_column="label:several")[3] == ("arts", "crafts")


def test_marks_of_no_label_are_no_class():
    assert labels_of(["yes", float("nan"), "NaN", "-", pd.NA, " "]) == ["yes", *[None] * 5]
    assert labels_of(["1,0", "0,0"]) == ["1", "0"]


def test_spellings_of_one_class():
    assert set(map(label_name, ["positive.", " Positive!", '"positive".', "**Positive.**"])) == {"positive"}
    assert set(map(label_name, ["LABEL_0", 0, 0.0, "0.", "0.000e+00"])) == {"0"}
    assert set(map(label_name, ["U.S.", "u.s", "'U.S.'"])) == {"u.s."}
    assert len(set(map(label_key, ["card_lost", "Card lost", "card-lost", "CardLost"]))) == 1
    distinct = ["c", "c++", "c#", "a*", "a", "1", "-1", "1.5", "15", "1-5", "why?", "why"]
    assert len(set(map(label_key, distinct))) == len(distinct)


def test_the_fingerprint_that_stored_runs_hold():
    rows = load_examples({"text": ["a", "b", "c"], "label": ["Card_Lost?", 1.0, "U.S."]}).rows
    assert fingerprint(rows) == "c6f672298adc1c2d"


@pytest.mark.parametrize("name", ["a.jsonl", "a.csv", "a.tsv"])
@pytest.mark.parametrize(
    ("labels", "column"), [(["joy", "anger", None, "joy"], "mood"), (TAGS, "mood"), (TAGS, "joy,anger")]
)
def test_written_examples_read_back_the_same(tmp_path, name, labels, column):
    texts = ['"Hi", she\tsaid', "  =1+1", "two\r\nlines", "café"]
    rows = [Example(number, (text,), label) for number, (text, label) in enumerate(zip(texts, labels, strict=True))]
    assert write_examples(tmp_path / name, rows, ["body"], column, {"joy": "JOY"}) == 4
    assert load_examples(tmp_path / name, label_column=column).rows == rows


def test_written_labels_keep_their_spelling_and_spare_other_files(tmp_path):
    rows = [Example(0, ("a",), "positive")]
    write_examples(tmp_path / "a.jsonl", rows, ["text"], spellings={"positive": 1})
    assert json.loads((tmp_path / "a.jsonl").read_text()) == {"text": "a", "label": 1}
    (tmp_path / "mine.csv").write_text("mine")
    with pytest.raises(SemdomError, match="did not write it"):
        write_examples(tmp_path / "mine.csv", rows, ["text"])


@pytest.mark.parametrize("cell", [r"['a\x']", {"name": "a"}, [["a"]]])
def test_a_cell_that_holds_no_labels_is_refused(cell):
    with pytest.raises(SemdomError, match="column 'label'"):
        labels_of([cell])
