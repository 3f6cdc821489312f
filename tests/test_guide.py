import re
import shlex
import socket
import subprocess
import sys
import time

import pytest
from helpers import REVIEWS, ROOT, run_main

import semdom
from semdom.attacks.recipes import RECIPES
from semdom.cli import attack, main, train

PROGRAMS = {"semdom-attack": attack.main, "semdom-train": train.main, "semdom": main.main}


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / page).read_text(), re.DOTALL)


@pytest.mark.filterwarnings("ignore")
def test_every_command_of_the_guide(default_recipe, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setitem(RECIPES, "semdom", default_recipe)
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    lines = REVIEWS.read_text().splitlines(keepends=True)
    (tmp_path / "train.csv").write_text("".join(lines[:1] + lines[1:13] * 12))
    (tmp_path / "test.csv").write_text("".join(lines[:1] + lines[9:17]))
    for code in blocks("docs/guide.md", "python"):
        (tmp_path / code.split()[1]).write_text(code.replace("8765", str(port)))
    with subprocess.Popen([sys.executable, "serve.py"], stderr=subprocess.DEVNULL) as server:
        try:
            for _ in range(600):
                with socket.socket() as probe:
                    if probe.connect_ex(("127.0.0.1", port)) == 0:
                        break
                time.sleep(0.1)
            for line in "".join(blocks("docs/guide.md", "sh")).replace("8765", str(port)).splitlines():
                program, *arguments = shlex.split(line)
                assert run_main(PROGRAMS[program], *arguments) == 0, line
        finally:
            server.terminate()
    local, http = semdom.Run("runs/local"), semdom.Run("runs/http")
    assert local.successes() and list(local.rows()) == list(http.rows())
    assert semdom.Run("runs/labels").successes() and semdom.Run("runs/hardened").metrics["rows"] == 8


def test_the_recipe_in_the_docs(tmp_path, offline):
    (tmp_path / "mine.py").write_text(blocks("docs/recipes.md", "python")[0])
    victim, recipe = f"{ROOT}/tests/helpers.py:lexicon_victim", f"{tmp_path}/mine.py:wordnet_by_deletion"
    assert semdom.attack(victim, ["A very good film for all the family"], recipe=recipe, **offline).successes()
