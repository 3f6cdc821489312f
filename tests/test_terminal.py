import io
import json
import subprocess
import sys

import pytest
from helpers import ROOT, ROWS, child_environment, quick_attack, run_main
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from semdom.cli.attack import main
from semdom.cli.launcher import launcher_rank
from semdom.report.edits import whole_word_edits
from semdom.report.figures import breakdowns, first_break_curve
from semdom.report.tables import Table
from semdom.report.text import share
from semdom.text.edits import Edit, apply_edits

MODELS = ["--victim", f"{ROOT}/tests/helpers.py:lexicon_victim", "--recipe", f"{ROOT}/tests/helpers.py:table_recipe"]


def attack(folder, rows, *more):
    (folder / "data.json").write_text(json.dumps(rows))
    return run_main(main, *MODELS, "--data", folder / "data.json", "--out", folder / "run", *more)


@pytest.mark.parametrize("encoding, shown", [("ascii", r"caf\xe9 \u6620"), ("cp1252", r"café \u6620")])
def test_a_terminal_that_lacks_a_character_still_gets_the_result(tmp_path, monkeypatch, encoding, shown):
    terminal = io.TextIOWrapper(io.BytesIO(), encoding, write_through=True)
    monkeypatch.setattr(sys, "stdout", terminal)
    assert attack(tmp_path, [*ROWS, {"text": "A good café 映", "label": "positive"}]) == 0
    printed = terminal.buffer.getvalue().decode(encoding)
    assert shown in printed and printed.count("\\u") == 1 and "80% of the rows" in printed


def test_users_text_does_not_steer_the_terminal(tmp_path, capsys):
    assert attack(tmp_path, [{"text": "A good [bold] film\x1b[2J\u202e", "label": "positive"}]) == 0
    assert r"[bold] film\x1b[2J\u202e" in capsys.readouterr().out
    error = attack(tmp_path, [{"te\x1b[2J\nxt": "A good film."}], "--text-columns", "other")
    assert error.startswith("error: ") and error.isprintable()


def test_warnings_are_plain_lines_on_stderr(tmp_path, capsys):
    for _ in range(3):
        capsys.readouterr()
        attack(tmp_path, ROWS)
    assert [line for line in capsys.readouterr().err.splitlines() if "Reusing" in line] == [
        f"Reusing 5 rows of {tmp_path / 'run'}, as the victim answers as before."
    ]


def test_a_markdown_table_shows_its_cells_as_they_are():
    cells = ["_a_ *b* &amp; <i> `c` ~~d~~ [e](f) \\ | g", "one\ntwo", "007"]
    html = MarkdownIt("js-default", {"html": True}).render(Table("t", "T", ["a", "b", "c"], [cells]).markdown())
    assert "<td>_a_ *b* &amp;amp; &lt;i&gt; `c` ~~d~~ [e](f) \\ | g</td>\n<td>one<br>two</td>\n<td>007</td>" in html


def test_rounding_never_says_none_or_all():
    assert list(map(share, [0, 0.0001, 0.004, 0.724, 0.996, 1])) == ["0%", "under 0.1%", "0.4%", "72%", "99.6%", "100%"]


def test_breakdowns_by_hand():
    rows = list(quick_attack().rows())
    found = breakdowns(rows)
    assert first_break_curve(rows) == [(5, 0.5), (7, 0.75)]
    assert {name: (rate["hits"], rate["rows"]) for name, rate in found["by_class"].items()} == {
        "negative": (1, 1),
        "positive": (2, 3),
    }
    assert [group[:2] for group in found["confusions"]] == [("positive → negative", 2), ("negative → positive", 1)]
    assert {group.name for group in found["words"]} == {"good", "great", "funny", "bad"}


@given(
    st.text("ab '", max_size=40), st.lists(st.tuples(st.integers(0, 4), st.integers(0, 3), st.text("c ", max_size=2)))
)
def test_widening_edits_to_whole_words_keeps_the_edited_text(text, steps):
    edits, end = [], 0
    for gap, length, new in steps:
        if (start := end + gap) + length <= len(text):
            edits.append(Edit(0, start, end := start + length, text[start:end], new))
    widened = whole_word_edits([text], [edit._asdict() for edit in edits])
    assert apply_edits(text, [Edit(**edit) for edit in widened]) == apply_edits(text, edits)


def test_joined_words_are_shown_whole():
    (edit,) = whole_word_edits(["my top up failed"], [Edit(0, 6, 7, " ", "")._asdict()])
    assert (edit["old"], edit["new"]) == ("top up", "topup")


@pytest.mark.parametrize(
    "variables, rank",
    [
        ({"RANK": 3, "WORLD_SIZE": 4, "LOCAL_RANK": 1}, (3, 4, 1)),
        ({"SLURM_NTASKS": 8, "SLURM_STEP_NUM_TASKS": 4, "SLURM_PROCID": 3, "SLURM_LOCALID": 1}, (3, 4, 1)),
        ({"SLURM_NTASKS": 8, "SLURM_PROCID": 0, "SLURM_LOCALID": 0}, None),
    ],
    ids=["torchrun", "srun --ntasks", "a batch script"],
)
def test_the_launchers_rank(monkeypatch, variables, rank):
    for name, value in variables.items():
        monkeypatch.setenv(name, str(value))
    assert launcher_rank() == rank


def test_compare_and_an_ordinary_start_load_nothing_heavy(tmp_path):
    runs = [str(quick_attack().path) for _ in range(2)]
    code = (
        "import sys; from semdom.cli import launcher, main; launcher.launcher_rank(); main.main();"
        "sys.exit(sorted({'torch', 'transformers', 'scipy.stats', 'scipy.optimize'} & sys.modules.keys()) or None)"
    )
    command = [sys.executable, "-c", code, "compare", *runs, "--out", str(tmp_path / "both.html")]
    done = subprocess.run(command, env=child_environment(), cwd=ROOT, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr
