import gzip
import json

import datasets
import openpyxl
import pandas as pd
import pytest

from semdom import SemdomError
from semdom.data.examples import Example, load_examples, sample

RECORDS = [{"text": 'Good, "really"; café', "label": "positive"}, {"text": "NA", "label": "negative"}]
CLEAN = [Example(number, (row["text"],), row["label"]) for number, row in enumerate(RECORDS)]
QUOTED = '"Good, ""really""; café"'
FILES = {
    "clean.csv": f"text,label\n{QUOTED},positive\nNA,negative\n",
    "excel.csv": f"\ufefftext;label\r\n{QUOTED};positive\r\n;\r\n\r\nNA;negative\r\n",
    "title.csv": f"Reviews, March\n\n Text , LABEL ,\n{QUOTED}, Positive ,\nNA,NEGATIVE,\n",
    "indexed.CSV": f",review,sentiment,id\n0,{QUOTED},positive,7\n1,NA,negative,8\n",
    "bom.tsv": '\ufefftext\tlabel\nGood, "really"; café\tpositive\nNA\tnegative\n',
    "rows.json": json.dumps(RECORDS, indent=2),
    "wrapped.json": json.dumps({"data": RECORDS}),
    "columns.json": pd.DataFrame(RECORDS).to_json(),
    "lines.json": "\n".join(map(json.dumps, RECORDS)),
    "lines.jsonl": "\ufeff" + "\r\n\r\n".join(map(json.dumps, RECORDS)),
}


@pytest.mark.parametrize("zipped", [False, True])
@pytest.mark.parametrize("name", FILES)
def test_files_as_saved_read_like_a_clean_one(tmp_path, name, zipped):
    path = tmp_path / (name + ".gz" * zipped)
    path.write_bytes(gzip.compress(FILES[name].encode()) if zipped else FILES[name].encode())
    assert load_examples(path).rows == CLEAN


def test_excel_parquet_and_objects(tmp_path):
    book = openpyxl.Workbook()
    for row in (["Reviews"], [], ["Text", "Label"], *(list(record.values()) for record in RECORDS)):
        book.active.append(row)
    book.create_sheet("Notes").append(["by the team"])
    book.save(tmp_path / "book.xlsx")
    frame = pd.DataFrame(RECORDS)
    frame.to_parquet(tmp_path / "rows.parquet")
    for source in (tmp_path / "book.xlsx", tmp_path / "rows.parquet", frame, frame.to_dict("list"), RECORDS):
        assert load_examples(source).rows == CLEAN


def test_plain_text_and_unescaped_quotes(tmp_path):
    (tmp_path / "a.txt").write_bytes(b"text\r\n\r\nsecond, line\r\n")
    assert [row.fields for row in load_examples(tmp_path / "a.txt").rows] == [("text",), ("second, line",)]
    (tmp_path / "a.tsv").write_text('sentence\tlabel\n"Open quote\t1\nnext\t0.0\n')
    assert [row[1:] for row in load_examples(tmp_path / "a.tsv").rows] == [
        (('"Open quote',), "1"),
        (("next",), "0"),
    ]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "has no rows"),
        (b"text,label\n", "has no rows"),
        (b"good film,positive\nbad film,negative\n", "add a header"),
        (b"title,summary,label\na,b,c\n", "--text-columns"),
        (b"text,stars\na,5\n", "--label-column"),
        (b"text,label\ngood, really,positive\n", "Data row 1 .* 3 cells"),
        (b'text,label\n"good,positive\nbad,negative\n', "quote"),
        (b"text,Text\na,b\n", "two columns"),
        ("text,label\ncafé,a\n".encode("cp1252"), "not UTF-8"),
    ],
)
def test_an_ambiguous_file_names_the_cause(tmp_path, content, message):
    (tmp_path / "a.csv").write_bytes(content)
    with pytest.raises(SemdomError, match=message):
        load_examples(tmp_path / "a.csv")


def test_half_of_an_emoji_names_its_row():
    with pytest.raises(SemdomError, match="Data row 2 .* half of a character"):
        load_examples(["fine", "cut \ud83d"])


def test_a_data_set_shaped_like_the_hubs(tmp_path, monkeypatch):
    columns = {"premise": ["a", "b", "c"], "hypothesis": ["d", "e", "f"], "label": [2, -1, 0]}
    names = datasets.ClassLabel(names=["entailment", "neutral", "contradiction"])
    datasets.Dataset.from_dict(columns).cast_column("label", names).to_parquet(tmp_path / "snli" / "test.parquet")
    assert [row.label for row in load_examples(tmp_path / "snli").rows] == [
        "contradiction",
        None,
        "entailment",
    ]
    load = datasets.load_dataset
    monkeypatch.setattr(
        datasets,
        "load_dataset",
        lambda hub_id, *rest, **options: load(str(tmp_path / hub_id.split("/")[1]), *rest, **options),
    )
    assert load_examples("snli").rows == [
        Example(0, ("a", "d"), "contradiction"),
        Example(2, ("c", "f"), "entailment"),
    ]


def test_a_named_data_set_from_a_folder(tmp_path):
    (tmp_path / "sst2_dev.jsonl").write_text('{"sentence": "fine", "label": 1, "idx": 0}\n')
    assert load_examples("sst2", data_dir=str(tmp_path)).rows == [Example(0, ("fine",), "positive")]
    with pytest.raises(SemdomError, match="no file named sst2_train"):
        load_examples("sst2", split="train", data_dir=str(tmp_path))


def test_a_sample_is_not_the_first_rows_and_grows_by_extension():
    rows = [Example(number, ("",), None) for number in range(100)]
    assert sample(rows, 10, 0) != rows[:10]
    assert set(sample(rows, 10, 0)) < set(sample(rows, 20, 0))
