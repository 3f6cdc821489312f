"""The files in textattack_logs/ were written by TextAttack 0.3.11's CSVLogger, once in each of its styles."""

import json
from pathlib import Path

import pytest

import semdom
from semdom import SemdomError
from semdom.report.publish import publish
from semdom.runs.folder import RunFolder
from semdom.runs.textattack import import_rows, read_log
from semdom.text.edits import Edit, apply_to_fields

LOGS = Path(__file__).parent / "textattack_logs"
LABELS = ["Negative", "Positive"]
STYLES = ["file", "html", "ansi", "plain"]
LOGGED = [
    ("a good film\nwith a second line: yes", "a fine film\nwith a second line: yes", "success"),
    ("a good film", "a very good film", "success"),
    ("see the [[wiki]] page, it's a <b>good</b> film", "see the [[wiki]] page, it's a <b>g0 od</b> film", "success"),
    ("'=1 is a really good film", "'=1 is a good film", "failed"),  # maximized, and the label held
    ("a good film indeed", "a film indeed", "success"),  # maximized, and the label changed
    ("a good film", "a good movie", "failed"),
]


def imported(out, name="single-file.csv", labels=LABELS):
    return import_rows(read_log(LOGS / name, labels), out, name, labels)


@pytest.mark.parametrize("style", STYLES)
def test_texts_are_read_as_they_were_logged(style):
    rows = read_log(LOGS / f"single-{style}.csv", LABELS)
    assert [(*row["original"], *row["adversarial"], row["status"]) for row in rows] == LOGGED
    (pair,) = read_log(LOGS / f"pair-{style}.csv", LABELS)
    assert pair["original"] == ["It is: big\nNote: wide", "a good film"]
    assert pair["adversarial"] == ["It is: big\nNote: wide", "a fine film"]
    assert pair["columns"] == ["premise", "hypothesis"]


def test_an_import_is_published_like_any_run(tmp_path):
    publish(RunFolder(tmp_path), imported(tmp_path))
    run = semdom.Run(tmp_path)
    assert (run.metrics["success"], run.metrics["attacked"], list(run.metrics["by_kind"])) == (4, 6, ["imported"])
    assert run.folder.task().classes == ["negative", "positive"]
    for row, (_, logged, _) in zip(run.rows(), LOGGED, strict=True):
        (attempt,) = row["findings"] or [row["closest"]]
        assert apply_to_fields(row["original"], [Edit(**edit) for edit in attempt["edits"]]) == (logged,)


def test_the_same_log_again_keeps_what_an_audit_has_done(tmp_path):
    facts, folder = imported(tmp_path), RunFolder(tmp_path)
    folder.rewrite(lambda row: row | {"audit": {"sound": True, "reason": "sound", "score": 1}})
    assert imported(tmp_path)["settings"] == facts["settings"]
    assert all("audit" in row for row in folder.rows())
    publish(folder, facts)
    imported(tmp_path, labels=LABELS[::-1])
    assert {(row["label"], "audit" in row) for row in folder.rows()} == {("negative", False)}
    assert not folder.summary_file.exists()


@pytest.mark.parametrize("name", ["results.jsonl", "summary.json", "settings.json", "report.html"])
def test_an_import_spares_the_files_of_others(tmp_path, name):
    (tmp_path / name).write_text('{"mine": 1}')
    with pytest.raises(SemdomError):
        imported(tmp_path)
    assert {path.name: json.loads(path.read_text()) for path in tmp_path.iterdir()} == {name: {"mine": 1}}


def test_an_import_spares_another_run(tmp_path):
    imported(tmp_path)
    with pytest.raises(SemdomError, match="holds another run"):
        imported(tmp_path, "pair-file.csv")


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        (",1,9,", ",2,9,", "the class 2. Name the classes in order with --labels"),
        (",1,9,", ",1,many,", "'many' as num_queries"),
        ("Successful", "Odd", "result_type 'Odd'"),
        ("result_type", "result", "not a TextAttack log"),
    ],
)
def test_a_log_that_cannot_be_read_names_the_cause(tmp_path, old, new, message):
    (tmp_path / "log.csv").write_text((LOGS / "pair-file.csv").read_text().replace(old, new))
    with pytest.raises(SemdomError, match=message):
        read_log(tmp_path / "log.csv", LABELS)
