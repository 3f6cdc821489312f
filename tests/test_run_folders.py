import json
import subprocess
import sys

import pytest
import torch
from helpers import MANY, REVIEWS, ROOT, ROWS, lexicon_victim, quick_attack, run_main, script

import semdom
from semdom.cli.attack import main
from semdom.files import exclusive
from semdom.victims.checks import MAX_TEXTS
from semdom.victims.loading import load_victim

HELPERS = ROOT / "tests/helpers.py"
QUICK = ["--victim", f"{HELPERS}:lexicon_victim", "--recipe", f"{HELPERS}:table_recipe"]


def test_a_torn_last_line_is_redone(tmp_path):
    whole = (quick_attack(out=tmp_path).path / "results.jsonl").read_bytes()
    for cut in (1, 40, len(whole) - 30):
        (tmp_path / "results.jsonl").write_bytes(whole[:-cut])
        (tmp_path / "summary.json").unlink()
        quick_attack(out=tmp_path)
        assert (tmp_path / "results.jsonl").read_bytes() == whole


def test_an_interrupted_run_keeps_its_rows_and_asks_only_for_the_rest(tmp_path):
    asked, fuse = [], [3000]

    def victim(texts):
        asked.extend(texts)
        if len(asked) > fuse[0]:
            raise KeyboardInterrupt
        return lexicon_victim(texts)

    with pytest.raises(KeyboardInterrupt):
        quick_attack(MANY, tmp_path, victim)
    done = [json.loads(line)["original"][0] for line in (tmp_path / "results.jsonl").read_text().splitlines()]
    asked.clear()
    fuse[0] = 10**9
    assert list(quick_attack(MANY, tmp_path, victim).rows()) == list(quick_attack(MANY).rows())
    assert len(done) > MAX_TEXTS and not set(done) & set(asked[MAX_TEXTS:])


@pytest.mark.parametrize("ranks", [2, 7])
def test_ranks_of_a_launcher_share_the_rows_in_any_order(tmp_path, monkeypatch, ranks):
    (tmp_path / "data.json").write_text(json.dumps(ROWS))
    monkeypatch.setenv("SLURM_STEP_NUM_TASKS", str(ranks))
    monkeypatch.setenv("SLURM_LOCALID", "0")
    for rank in reversed(range(ranks)):
        assert not (tmp_path / "run/summary.json").exists()
        monkeypatch.setenv("SLURM_PROCID", str(rank))
        assert run_main(main, *QUICK, "--data", tmp_path / "data.json", "--out", tmp_path / "run") == 0
    shared, single = semdom.Run(tmp_path / "run"), quick_attack()
    assert list(shared.rows()) == list(single.rows()) and shared.metrics == single.metrics


def test_hash_seeds_change_nothing(tmp_path):
    for seed in "12":
        flags = [*QUICK, "--recipe", "pwws", "--data", REVIEWS, "--out", tmp_path / seed]
        assert script("attack.py", *flags, PYTHONHASHSEED=seed).returncode == 0
    assert (tmp_path / "1/results.jsonl").read_text() == (tmp_path / "2/results.jsonl").read_text()


def test_a_folder_refuses_other_settings_other_data_and_a_second_run(tmp_path):
    before = list(quick_attack(out=tmp_path).rows())
    with pytest.raises(semdom.SemdomError, match="budget was 75, now 9"):
        quick_attack(out=tmp_path, budget=9)
    with pytest.raises(semdom.SemdomError, match="data_content"):
        quick_attack(ROWS[:2], tmp_path)
    with exclusive(tmp_path), pytest.raises(semdom.SemdomError, match="Another run"):
        quick_attack(out=tmp_path)
    assert list(semdom.Run(tmp_path).rows()) == before


def test_a_batch_too_large_for_memory_is_split(tiny):
    victim, inputs = load_victim(tiny["sentiment"]), [(text,) for text in MANY[:10]]
    expected, forward = victim(inputs), victim.runner.forward

    def small_card(batch):
        if len(batch["input_ids"]) > 3:
            raise torch.OutOfMemoryError
        return forward(batch)

    victim.runner.forward = small_card
    assert victim(inputs) == expected


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--data", "missing.csv"], "No such file"),
        (["--text-columns", "body"], "no column 'body'"),
        (["--recipe", "best"], "no recipe 'best'"),
        (["--recipe", "paper", "--checkpoint", REVIEWS], "not a checkpoint"),
        (["--victim", "./absent"], "No such model"),
        (["--budget", "0"], "at least 1"),
        (["--protect-pattern", "("], "not a regular expression"),
    ],
)
def test_bad_input_gets_one_line_and_leaves_the_folder_free(tmp_path, flags, message):
    good = [*QUICK, "--data", REVIEWS, "--out", tmp_path]
    error = run_main(main, *good, *flags)
    assert message in error and "\n" not in error
    assert run_main(main, *good) == 0


def test_a_checkpoint_cannot_run_code(tmp_path):
    class Payload:
        def __reduce__(self):
            return open, (str(tmp_path / "ran"), "w")

    torch.save({"semdom": Payload()}, tmp_path / "bad.ckpt")
    with pytest.raises(semdom.SemdomError, match="not a checkpoint"):
        load_victim(str(tmp_path / "bad.ckpt"))
    assert not (tmp_path / "ran").exists()


def test_fail_above_has_its_own_exit_code_and_does_not_pass_an_empty_test(tmp_path):
    (tmp_path / "data.json").write_text(json.dumps(ROWS))
    flags = [*QUICK, "--data", tmp_path / "data.json", "--out", tmp_path / "run"]
    assert [run_main(main, *flags, "--fail-above", limit) for limit in ("0.5", "75%", "20")] == [3, 0, 2]
    assert "cannot pass" in run_main(main, *flags[:-1], tmp_path / "none", "--budget", 1, "--fail-above", 0.5)


def test_import_and_help_load_nothing_heavy():
    code = (
        "import sys, semdom, semdom.cli.attack as a, semdom.cli.main as m;"
        "a.build_parser().format_help(); m.build_parser().format_help();"
        "assert not {'torch', 'tensorflow', 'nltk', 'httpx'} & set(sys.modules)"
    )
    assert (
        subprocess.run([sys.executable, "-c", code], env={"HOME": "/nonexistent"}, cwd=ROOT, check=False).returncode
        == 0
    )


def test_offline_a_hub_model_gets_one_line(tmp_path):
    flags = ["--victim", "someone/absent", "--data", REVIEWS, "--out", tmp_path]
    result = script("attack.py", *flags, HF_HUB_OFFLINE="1")
    assert result.returncode == 1 and result.stderr.count("\n") == 1
    assert "someone/absent" in result.stderr and "pass its folder" in result.stderr
