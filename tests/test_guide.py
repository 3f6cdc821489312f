import re
import shlex
import socket
import subprocess
import sys
import time
from contextlib import ExitStack, contextmanager

import pytest
from helpers import ROOT, run_main

import semdom
from semdom.cli import attack, main, train

PROGRAMS = {"semdom-attack": attack.main, "semdom-train": train.main, "semdom": main.main}


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / page).read_text(), re.DOTALL)


@contextmanager
def serving(port):
    with subprocess.Popen([sys.executable, "serve.py"], stderr=subprocess.DEVNULL) as server:
        try:
            for _ in range(600):
                with socket.socket() as probe:
                    if probe.connect_ex(("127.0.0.1", port)) == 0:
                        break
                time.sleep(0.1)
            yield
        finally:
            server.terminate()


@pytest.mark.filterwarnings("ignore")
def test_every_command_of_the_guide(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    verdicts = {"superb": "positive", "clever": "positive", "wooden": "negative", "boring": "negative"}
    things = ["acting", "story", "music", "script", "ending", "picture", "cast", "plot", "camera", "film"]
    lines = [f"The {thing} is {verdict}.,{label}\n" for thing in things for verdict, label in verdicts.items()]
    (tmp_path / "train.csv").write_text("".join(["text,label\n", *lines[:-6]]))
    (tmp_path / "test.csv").write_text("".join(["text,label\n", *lines[-6:]]))
    page = (ROOT / "docs/guide.md").read_text().replace("8765", str(port))
    with ExitStack() as running:
        for language, code in re.findall(r"```(\w+)\n(.*?)```", page, re.DOTALL):
            if language == "python":
                (tmp_path / code.split()[1]).write_text(code)
                if code.startswith("# serve.py"):
                    running.enter_context(serving(port))
                continue
            for line in code.splitlines():
                program, *arguments = shlex.split(line)
                assert run_main(PROGRAMS[program], *arguments) == 0, line
    first, mended, served = (semdom.Run(f"runs/{name}") for name in ("first", "mended", "served"))
    assert first.successes() and semdom.Run("runs/hardened/after").metrics["rows"] == 6
    assert [row["adversarial"] for row in mended.rows()] == [row["adversarial"] for row in served.rows()]
    assert all((tmp_path / name).stat().st_size for name in ("comparison.html", "replay.csv", "semdom.xml"))


def test_the_recipe_in_the_docs(tmp_path, offline):
    (tmp_path / "mine.py").write_text(blocks("docs/recipes.md", "python")[0])
    victim, recipe = f"{ROOT}/tests/helpers.py:lexicon_victim", f"{tmp_path}/mine.py:wordnet_by_deletion"
    assert semdom.attack(victim, ["A very good film for all the family"], recipe=recipe, **offline).successes()
