import gzip
import io
import json
import re
import zipfile

import datasets
import openpyxl
import pandas as pd
import pytest
from helpers import quick_attack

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
    "fenced.csv": f"```csv\ntext,label\n{QUOTED},positive\nNA,negative\n```\n",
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
        (b"id,label\n1,a\n", "--text-columns"),
        (b"text,label\n,a\n,b\n", "Column 'text' .* is empty"),
        (b"text,toxic,spam\na,1,0\nb,0,1\nc,0,1?\n", r"Data row 3 has '1\?' in column 'spam'"),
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


def read(tmp_path, name, content, **options):
    (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return [(*row.fields, row.label) for row in load_examples(tmp_path / name, **options).rows]


def test_quotes_in_a_tsv_never_merge_rows(tmp_path):
    rows = [('"Opens', "a"), ("between", "b"), ('and ends"', "a")]
    assert read(tmp_path, "a.tsv", "text\tlabel\n" + "".join(f"{text}\t{label}\n" for text, label in rows)) == rows
    assert read(tmp_path, "a.tsv", "label\ttext\r\n" + "".join(f"{label}\t{text}\r\n" for text, label in rows)) == rows
    quoted = [('two\nlines, "quoted"', "a"), ("a\ttab", "b")]
    assert read(tmp_path, "a.tsv", pd.DataFrame(quoted, columns=["text", "label"]).to_csv(sep="\t")) == quoted
    assert read(tmp_path, "a.csv", 'text,label\n"Hello,\nworld",a\n') == [("Hello,\nworld", "a")]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.tsv", 'text\n"Opens\nand ends"\n', "one row or several"),
        ("a.csv", 'text,label\n"Opens,a\nand ends",a\n', "one row or several"),
        ("a.csv", "good film,a\ntext,label\nbad film,b\n", "data above its header: 'good film'"),
        ("a.csv", "good film,a\n\ntext,label\nbad film,a\n", "data above its header"),
        ("a.csv", "words,kind\nsome words,topic\nmore words,other\n", "header reads: words, kind"),
        ("a.tsv", 'ham\tFine, "see" you\nspam\tWin, now\n', "add a header"),
        ("a.csv", "a premise,its hypothesis,x\nanother one,and more,x\n", "add a header"),
        ("a.csv", "0,1\ngood film,1\nbad film,0\nfine film,1\n", "header reads: 0, 1"),
        ("a.txt", "pos: good\nneg: bad\npos: fine\n", "may be a label, such as 'pos'"),
        ("a.json", '{"text": ["a", "b"], "label": ["x"]}', "text has 2, label has 1"),
        ("a.json", '{"train": [{"text": "a"}], "test": [{"text": "b"}]}', "several lists of rows"),
        ("a.jsonl", '{"text": "a", "Text": "b"}', "two fields named 'text'"),
        ("a.json", "[" * 100_000, "nested too deeply: the limit"),
        ("a.jsonl", '{"text":' * 100_000, "nested too deeply: the limit"),
        ("a.csv.gz", gzip.compress(b"text\nfine\n")[:10] + b"\xff" * 20, "Cannot read"),
        ("a.xlsx", "text,label\n", "damaged"),
        ("a.parquet", "text,label\n", "Cannot read"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_file_that_would_lose_or_mislabel_rows_is_refused(tmp_path, name, content, message):
    with pytest.raises(SemdomError, match=message):
        read(tmp_path, name, content)


def test_a_class_with_the_name_of_a_column_is_no_header(tmp_path):
    rows = [("some words", "topic"), ("more words", "other"), ("the last words", "topic")]
    lines = "".join(f"{text},{label}\n" for text, label in rows)
    assert read(tmp_path, "a.csv", lines) == rows
    assert read(tmp_path, "a.csv", "text,topic\n" + lines) == rows
    assert read(tmp_path, "a.csv", "words,kind\n" + lines, text_columns=["words"], label_column="kind") == rows


def test_a_title_as_wide_as_the_table_is_no_row(tmp_path):
    assert len(read(tmp_path, "a.csv", "Reviews, March\ntext,label\ngood,a\nbad,b\nfine,a\n")) == 3


SMS = [("Fine, see you at six", "ham"), ('"Win" a prize, now', "spam"), ("On my way, wait", "ham")]


@pytest.mark.parametrize(
    ("name", "line"),
    [
        ("a.tsv", "{label}\t{text}"),
        ("a.csv", "{label}\t{text}"),
        ("a.csv", "{quoted},{label}"),
        ("a.csv", "{label};{quoted}"),
        ("a.txt", "{text}\t{label}"),
        ("a.txt", "{text};{label}"),
        ("a.txt", "{label}|{text}"),
        ("a.txt", "__label__{label} {text}"),
        ("a.txt", "__label__{label} , {text}"),
        ("a.txt", "{text} __label__{label}"),
    ],
)
def test_texts_beside_labels_need_no_header(tmp_path, name, line):
    lines = (line.format(text=text, label=label, quoted='"' + text.replace('"', '""') + '"') for text, label in SMS)
    assert read(tmp_path, name, "\n".join(lines)) == SMS


def test_other_labels_inside_lines(tmp_path):
    assert read(tmp_path, "a.txt", "__label__b __label__a Hi\nHo\n") == [("Hi", ("a", "b")), ("Ho", None)]
    assert read(tmp_path, "a.txt", "1 good\n0 bad\n1 fine\n") == [("good", "1"), ("bad", "0"), ("fine", "1")]
    assert read(tmp_path, "a.txt", "text,label\ngood,a\n") == [("good", "a")]
    trec = "DESC:manner How so ?\nHUM:ind Who ?\n"
    assert read(tmp_path, "a.txt", trec) == [("How so ?", "desc"), ("Who ?", "hum")]
    assert read(tmp_path, "a.txt", trec, label_column="fine_label")[1] == ("Who ?", "hum:ind")
    prose = ["Hi, it is 3 o'clock", "Hello, there", "Hi, again"]
    assert read(tmp_path, "a.txt", "\n".join(prose)) == [(line, None) for line in prose]


def test_json_by_column_is_joined_by_key(tmp_path):
    columns = {"text": {"0": "good", "1": "bad", "2": "so so"}, "label": {"1": "b", "0": "a"}}
    assert read(tmp_path, "a.json", json.dumps(columns)) == [("good", "a"), ("bad", "b"), ("so so", None)]


@pytest.mark.parametrize("orient", ["index", "split", "table"])
def test_json_in_the_other_shapes_of_pandas(tmp_path, orient):
    pd.DataFrame(RECORDS).to_json(tmp_path / "a.json", orient=orient)
    assert load_examples(tmp_path / "a.json").rows == CLEAN


def test_missing_values_are_neither_texts_nor_classes(tmp_path):
    lines = '{"text": "a", "label": NaN}\n{"text": NaN, "label": "x"}\n{"text": "c", "label": "-"}'
    assert read(tmp_path, "a.jsonl", lines) == [("a", None), ("", "x"), ("c", None)]


def workbook(rows, old="", new=""):
    """An .xlsx file, with one replacement in its sheet's XML."""
    book, saved, changed = openpyxl.Workbook(), io.BytesIO(), io.BytesIO()
    for row in rows:
        book.active.append(row)
    book.save(saved)
    with zipfile.ZipFile(saved) as source, zipfile.ZipFile(changed, "w", zipfile.ZIP_DEFLATED) as target:
        for part in source.namelist():
            content = source.read(part).decode()
            if part.endswith("sheet1.xml"):
                assert re.search(old, content)
                content = re.sub(old, new, content, count=1)
            target.writestr(part, content)
    return changed.getvalue()


def test_workbooks_as_other_programs_write_them(tmp_path):
    rows = [["text", "label", "length"], ["one_x000D_\ntwo", "a", "=LEN(A2)"], ["three", "b"]]
    assert read(tmp_path, "a.xlsx", workbook(rows, 'ref="A1:C3"', 'ref="A1:B2"')) == [("one\ntwo", "a"), ("three", "b")]
    formula = [["text", "label"], ["fine", "=1+1"]]
    with pytest.raises(SemdomError, match="Data row 1 .* formula in column 'label'"):
        read(tmp_path, "a.xlsx", workbook(formula))
    assert read(tmp_path, "a.xlsx", workbook(formula, "<v ?/>|<v></v>", "<v>2</v>")) == [("fine", "2")]
    with pytest.raises(SemdomError, match="damaged"):
        read(tmp_path, "a.xlsx", workbook(rows, "</sheetData>", ""))


def test_a_file_that_would_fill_the_memory_is_refused(tmp_path):
    with pytest.raises(SemdomError, match="unpacks to more than 64 MB"):
        read(tmp_path, "a.csv.gz", gzip.compress(b"a" * 2**24) * 8)
    with pytest.raises(SemdomError, match="unpacks to more than 64 MB"):
        read(tmp_path, "a.xlsx", workbook([["text"]], "<sheetData>", "<sheetData>" + " " * 2**26))
    with pytest.raises(SemdomError, match="more than 50,000,000 cells"):
        load_examples([{f"key {number}": 1} for number in range(8000)])


def test_a_header_cannot_drive_the_terminal(tmp_path):
    assert read(tmp_path, "a.csv", "\x1b[1mtext\x1b[0m,label\u200b\ngood,a\n") == [("good", "a")]
    with pytest.raises(SemdomError) as refusal:
        read(tmp_path, "a.csv", "\x1b]0;title\x07one,\x1b[2Jtwo,\x9bthree\na,b,c\n")
    assert str(refusal.value).isprintable()


def test_a_data_set_that_was_saved_to_disk(tmp_path):
    names = datasets.ClassLabel(names=["negative", "positive"])
    dataset = datasets.Dataset.from_list(RECORDS).cast_column("label", names)
    splits = datasets.DatasetDict(train=dataset.select([1]), dev=dataset)
    dataset.save_to_disk(tmp_path / "one")
    splits.save_to_disk(tmp_path / "two")
    for source in (tmp_path / "one", dataset.with_format("numpy"), dataset.to_iterable_dataset()):
        assert load_examples(source).rows == CLEAN
    for source in (tmp_path / "two", splits):
        assert load_examples(source, split="dev").rows == CLEAN
        with pytest.raises(SemdomError, match="--split: train, dev"):
            load_examples(source)


@pytest.mark.parametrize("text", ["A good film.", "Great!", "~5 stars: good and/or fine", "a good film " * 500])
def test_one_string_is_one_text(text):
    assert load_examples(text).rows == [Example(0, (text,), None)]


def test_one_string_is_attacked(tmp_path):
    assert [row["adversarial"] for row in quick_attack("A good film.", tmp_path).rows()] == [["A fine film."]]


@pytest.mark.parametrize("name", ["my reviews.csv", "./my reviews", "no/such/folder", "reviews.csv.gz"])
def test_a_missing_file_is_not_taken_for_a_text(name):
    with pytest.raises(SemdomError, match="No such file"):
        load_examples(name)
