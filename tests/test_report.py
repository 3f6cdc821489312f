import os
import re
import shutil
import subprocess

import pytest
from helpers import ROWS, quick_attack, run_main

from semdom.cli.main import main
from semdom.report.figures import breakdowns
from semdom.report.terminal import print_run

HOSTILE = (
    "A good film </script><script>document.title='run'</script>"
    "<img src=x onerror=\"document.title='run'\"> [bold]\x1b[2J"
)
QUIET = (
    "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking "
    "--disable-component-update --disable-sync"
)


def rendered(page, tmp_path, script=""):
    """The page's document after its own script, and then `script`, have run in Chromium."""
    browser = shutil.which("chromium") or shutil.which("google-chrome")
    if not browser:
        pytest.skip("needs Chromium")
    copy = tmp_path / "copy.html"
    copy.write_text(page.read_text().replace("</body>", f"<script>{script}</script></body>"))
    as_root = ["--no-sandbox"] if hasattr(os, "geteuid") and os.geteuid() == 0 else []
    command = [
        browser,
        *QUIET.split(),
        *as_root,
        f"--user-data-dir={tmp_path / 'profile'}",
        "--dump-dom",
        copy.as_uri(),
    ]
    document = subprocess.run(command, capture_output=True, text=True, timeout=120, check=True).stdout
    return document.partition('<script id="rows"')[0]


def test_breakdowns_by_hand():
    found = breakdowns(quick_attack().rows())
    assert found["curve"] == [(5, 0.5), (7, 0.75)]
    assert [(group["name"], group["rows"], group["rate"]) for group in found["by_class"]] == [
        ("negative", 1, 1),
        ("positive", 3, 2 / 3),
    ]
    assert ("good → fine", 1) in found["swaps"] and ("a", 1) not in found["words"]


def test_users_text_stays_text(tmp_path, capsys):
    run = quick_attack([*ROWS, {"text": HOSTILE, "label": "positive"}])
    print_run(run.summary, run.rows())
    printed = capsys.readouterr().out
    assert "[bold]" in printed and "\x1b[2J" not in printed and "<img" not in run._repr_html_()
    document = rendered(run.path / "report.html", tmp_path)
    assert "<title>semdom" in document and "<img" not in document and "&lt;img" in document
    assert "<del" in document and "4 of 6 rows" in document and "81.8% → 37.8%" in document
    assert not re.search(r'(src|href)="', document)


def test_ten_thousand_rows_are_paged_and_searchable(tmp_path):
    page = quick_attack([f"a good film, number {number}" for number in range(10_000)]).path / "report.html"
    assert rendered(page, tmp_path).count("<ins") == 50
    search = 'byId("search").value = "NUMBER 999"; byId("search").dispatchEvent(new Event("input"))'
    assert "11 of 10000 rows" in rendered(page, tmp_path, search)


def test_runs_side_by_side(tmp_path):
    runs = [quick_attack(out=tmp_path / name, budget=budget).path for name, budget in (("long", 75), ("short", 5))]
    assert run_main(main, "compare", *runs, "--out", tmp_path / "both.html") == 0
    page = (tmp_path / "both.html").read_text()
    assert page.count("<polyline") == 2 and "-25.0 (" in page
