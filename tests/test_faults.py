"""After any fault, the same command gives the result of a run that had none."""

import signal

import pytest
import torch
from helpers import (
    MANY,
    checkpoint,
    many_rows_flags,
    quick_attack,
    run_main,
    script,
    training_flags,
    weights,
)

import semdom
from semdom.cli import attack, train

pytestmark = pytest.mark.filterwarnings("ignore")


def assert_resumes_whole(folder, flags):
    assert run_main(attack.main, *flags) == 0
    assert list(semdom.Run(folder / "run").rows()) == list(quick_attack(MANY).rows())
    assert not list(folder.glob("run/results.rank-*"))


def test_an_attack_survives_kills_at_random_moments(tmp_path):
    flags = many_rows_flags(tmp_path)
    for row in (100, 500):
        assert script("attack.py", *flags, FAULT=f"kill-soon@{row}").returncode == -signal.SIGKILL
    assert_resumes_whole(tmp_path, flags)


@pytest.mark.parametrize(
    ("fault", "code", "message"),
    [("SIGINT", 130, "Interrupted"), ("SIGUSR1", 75, "warning signal"), ("full-disk", 1, "error: ")],
)
def test_an_attack_stops_with_one_line_and_keeps_its_rows(tmp_path, fault, code, message):
    flags = many_rows_flags(tmp_path)
    stopped = script("attack.py", *flags, FAULT=f"{fault}@699")
    assert stopped.returncode == code and message in stopped.stderr and "Traceback" not in stopped.stderr
    assert (tmp_path / "run/results.jsonl").read_text().count("\n") >= 300
    assert_resumes_whole(tmp_path, flags)


def test_a_dead_worker_is_reported_and_the_run_resumes_on_other_devices(tmp_path):
    flags = many_rows_flags(tmp_path)
    dead = script("attack.py", *flags, "--devices", 2, FAULT="SIGKILL@699", PYTHONHASHSEED="1")
    assert dead.returncode == 1 and "A worker died" in dead.stderr and "SIGKILL" in dead.stderr
    assert (tmp_path / "run/results.rank-1.jsonl").stat().st_size
    assert_resumes_whole(tmp_path, flags)


def test_training_ends_with_the_same_weights_after_a_string_of_faults(tiny, tmp_path):
    folder = tmp_path / "faulty"
    flags = training_flags(tiny["bert"], folder, "--save_every=4")
    scontrol = tmp_path / "scontrol"
    scontrol.write_text(f'#!/bin/sh\necho "$@" > {tmp_path}/asked\n')
    scontrol.chmod(0o755)
    slurm = {"PATH": f"{tmp_path}:/usr/bin:/bin", "SLURM_JOB_ID": "7", "SLURM_NTASKS": "1", "SLURM_PROCID": "0"}
    faults = [
        ("SIGKILL@6", {}, -signal.SIGKILL, 4),
        ("full-disk@9", {}, 1, 8),
        ("SIGUSR1@9", slurm, 75, 10),
        ("SIGINT@13", {}, 130, 12),
        ("SIGTERM@13", slurm | {"SLURM_JOB_ID": "8"}, 75, 14),  # which must not be requeued
    ]
    for fault, environment, code, saved_step in faults:
        stopped = script("train.py", *flags, "--trainer.callbacks+=faults.AtStep", FAULT=fault, **environment)
        assert stopped.returncode == code and "Traceback" not in stopped.stderr, stopped.stderr
        assert checkpoint(folder)["global_step"] == saved_step
    assert (tmp_path / "asked").read_text() == "requeue 7\n"
    half_written = folder / ".last.ckpt.1.partial"
    half_written.write_bytes((folder / "last.ckpt").read_bytes()[:5000])
    assert script("train.py", *flags, "--trainer.callbacks+=faults.AtStep", FAULT="SIGKILL@3").returncode == 0
    assert script("train.py", *training_flags(tiny["bert"], tmp_path / "whole")).returncode == 0
    torch.testing.assert_close(weights(tmp_path / "whole"), weights(folder), atol=0, rtol=0)
    assert not half_written.exists()


def test_a_checkpoint_cut_short_by_a_copy_is_named_and_left_alone(tiny, tmp_path):
    flags = training_flags(tiny["bert"], tmp_path)
    assert run_main(train.main, *flags, "--trainer.max_steps=2") == 0
    cut = (tmp_path / "last.ckpt").read_bytes()[:5000]
    (tmp_path / "last.ckpt").write_bytes(cut)
    assert "last.ckpt is damaged" in run_main(train.main, *flags)
    assert (tmp_path / "last.ckpt").read_bytes() == cut
