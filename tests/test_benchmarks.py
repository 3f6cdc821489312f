"""The blind reading, on made-up runs."""

import hashlib
import json
import random
import re
import sys

import pytest
from helpers import ROOT, run_main
from servers import chat_reply, serving

import semdom

sys.path.append(str(ROOT / "benchmarks"))
import reading  # noqa: E402
from tasks import imported  # noqa: E402


def row(number, status="success", word="flim", **more):
    texts = {"original": [f"film\n{number}"], "adversarial": [f"{word}\n{number}"]}
    return {"id": number, "status": status, "label": "positive", "queries": 3, **texts, **more}


def made_up(folder, rows):
    folder.mkdir()
    (folder / "results.jsonl").write_text("".join(json.dumps(each) + "\n" for each in rows))
    return folder


def answered(prompt):
    """A reader who accepts only the slip."""
    entries = re.findall(r"#(\d+) .*\n.*\n edited: +(\w+)", prompt)
    return "".join(f"{number} {'yyy' if word == 'flim' else 'yyn'}\n" for number, word in entries)


def answer_sheets(folder):
    for sheet in folder.glob("sheet-*.txt"):
        sheet.with_suffix(".answers").write_text(answered(sheet.read_text()))


def test_the_rubric_is_the_one_that_earlier_readings_used():
    assert hashlib.sha256(reading.RUBRIC.encode()).hexdigest()[:16] == "56ca920edba81b58"


def test_sheets_mix_the_runs_and_do_not_name_them(tmp_path):
    ours = made_up(tmp_path / "ours", [row(number) for number in range(160)])
    theirs = made_up(tmp_path / "theirs", [row(number, word="fXlm") for number in range(90)])
    assert run_main(reading.main, "sheet", ours, theirs, "--out", tmp_path / "read", "--per-run", 150) == 0
    first, second = (path.read_text() for path in sorted((tmp_path / "read").glob("sheet-*.txt")))
    assert (first.count("\n#"), second.count("\n#")) == (200, 40)
    assert second.startswith(reading.RUBRIC + "\n#200 true label: positive\n original: film ")
    assert all("flim" in sheet and "fXlm" in sheet and "theirs" not in sheet for sheet in (first, second))


def test_the_real_rate_is_the_share_found_times_the_precision(tmp_path, capsys):
    rows = [row(number, word="flim" if number < 30 else "fXlm") for number in range(40)]
    rows += [row(number, "failed" if number < 100 else "skipped") for number in range(40, 120)]
    runs = [made_up(tmp_path / "some", rows), made_up(tmp_path / "none", [row(0, "failed")])]
    reading.write_sheets(runs, tmp_path / "read", 100, by_kind=False)
    assert "40 items" in run_main(reading.main, "score", tmp_path / "read")
    answer_sheets(tmp_path / "read")
    assert reading.scores(tmp_path / "read") == {"some": (100, 40, 40, 30), "none": (1, 0, 0, 0)}
    assert run_main(reading.main, "score", tmp_path / "read") == 0
    assert re.search(r"some .* 75\.0% \(59\.8–85\.8\) +\| 30\.0% \(21\.\d–39\.\d\)", capsys.readouterr().out)


def test_each_kind_can_be_read_as_a_run(tmp_path):
    findings = [{"kind": "typos", "adversarial": ["flim"]}, {"kind": "wording", "adversarial": ["movie"]}]
    run = made_up(tmp_path / "run", [row(0, findings=findings), row(1, findings=findings[:1]), row(2, "failed")])
    reading.write_sheets([run], tmp_path / "read", 100, by_kind=True)
    answer_sheets(tmp_path / "read")
    assert reading.scores(tmp_path / "read") == {"run:typos": (3, 2, 2, 2), "run:wording": (3, 1, 1, 0)}


@pytest.mark.parametrize(("share", "precision", "most_read"), [(0.8, 0.5, 20), (0.3, 0.9, 200), (0.6, 0.1, 100)])
def test_the_real_rates_interval_covers_the_truth(share, precision, most_read):
    draw, covered = random.Random(0), 0
    for _ in range(200):
        found = sum(draw.random() < share for _ in range(200))
        read = min(found, most_read)
        real = sum(draw.random() < precision for _ in range(read))
        low, high = reading.Score(200, found, read, real).real_rate_interval
        covered += low <= share * precision <= high
    assert 180 <= covered < 200


def test_a_chat_reader_is_asked_again_for_what_it_passed_over(tmp_path):
    run = made_up(tmp_path / "run", [row(number, word="flim" if number % 2 else "fXlm") for number in range(6)])
    reading.write_sheets([run], tmp_path / "read", 100, by_kind=False)

    def forgetful(prompt):
        return "Here you are:\n" + "\n".join(answered(prompt).upper().splitlines()[:2]) + "\n5 nnn" * ("#0 " in prompt)

    with serving(chat_reply(forgetful)) as server:
        for _ in range(2):
            flags = ["--url", server.url, "--model", "tiny", "--at-once", 3]
            assert run_main(reading.main, "read", tmp_path / "read", *flags) == 0
    assert len(server.requests) == 4
    assert (tmp_path / "read/sheet-0.answers").read_text() == answered((tmp_path / "read/sheet-0.txt").read_text())


def test_the_audit_is_set_against_the_reading_with_word_swaps_apart(tmp_path, capsys):
    words = ["flim", "flim", "flim", "fXlm", "movie"]
    rows = [row(number, word=word) for number, word in enumerate(words)]
    runs = [imported(rows, tmp_path / recipe, recipe).path for recipe in ("deepwordbug", "textfooler")]
    reading.write_sheets(runs, tmp_path / "read", 100, by_kind=False)
    answer_sheets(tmp_path / "read")
    assert "semdom audit" in run_main(reading.main, "audit", tmp_path / "read", *runs)
    for run in runs:
        semdom.audit(run, judge=lambda items: ["movie" not in item.edited[0] for item in items], progress=False)
    assert run_main(reading.main, "audit", tmp_path / "read", *runs) == 0
    printed = capsys.readouterr().out
    for edits in ("wording", "other"):
        assert re.search(rf"All runs +\| {edits} +\| 5 +\| 3 +\| 4 +\| 0 +\| 75\.0% .*\| 100\.0% .*\| 80\.0%", printed)
