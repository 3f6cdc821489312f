import os
import socket
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
import torch
import yaml
from helpers import (
    MANY,
    REVIEWS,
    ROOT,
    child_environment,
    logged,
    many_rows_flags,
    quick_attack,
    run_main,
    script,
    training_flags,
    weights,
)

import semdom
from semdom.cli.train import main

pytestmark = pytest.mark.filterwarnings("ignore")
on_slurm = pytest.mark.skipif("SEMDOM_LOCAL_SLURM" not in os.environ, reason="run it under slurm/local_cluster.sh")
# Unclipped, so that a wrong scale of one loss against the other would show.
UNCLIPPED = ["--model.learning_rate=1e-3", "--trainer.gradient_clip_val=0"]
ON_CPUS = ["--gpus-per-node=0", "--cpus-per-task=1"]


@pytest.fixture(scope="module")
def one_process(tiny, tmp_path_factory):
    folder = tmp_path_factory.mktemp("one")
    assert run_main(main, *training_flags(tiny["bert-no-dropout"], folder, *UNCLIPPED)) == 0
    return folder


def test_two_processes_of_one_slurm_task_optimise_the_same_objective_as_one(tiny, one_process, tmp_path):
    flags = training_flags(tiny["bert-no-dropout"], tmp_path, *UNCLIPPED, "--trainer.devices=2")
    ones = dict.fromkeys(("SLURM_NTASKS", "SLURM_NTASKS_PER_NODE", "SLURM_STEP_NUM_TASKS", "SLURM_NNODES"), "1")
    zeros = dict.fromkeys(("SLURM_PROCID", "SLURM_LOCALID", "SLURM_NODEID"), "0")
    two = script("train.py", *flags, **ones, **zeros)
    assert two.returncode == 0, two.stderr
    assert "cycle 3/3 mlm" in two.stdout and "bundled" in two.stderr and "gave a triple" in two.stderr
    torch.testing.assert_close(weights(one_process), weights(tmp_path), atol=5e-5, rtol=0)
    for single, shared in zip(logged(one_process)[1:], logged(tmp_path)[1:], strict=True):
        for loss in ("sem_loss", "mlm_loss"):
            assert float(single[loss]) == pytest.approx(float(shared[loss]), rel=1e-4)


def test_two_nodes_stop_together_when_one_is_warned_and_end_as_one_process(tiny, one_process, tmp_path):
    more = ["--trainer.num_nodes=2", "--trainer.devices=1", "--trainer.callbacks+=faults.AtStep"]
    flags = training_flags(tiny["bert-no-dropout"], tmp_path, *UNCLIPPED, *more)

    def launch(*faults):
        with socket.create_server(("127.0.0.1", 0)) as free:
            meeting = {"MASTER_ADDR": "127.0.0.1", "MASTER_PORT": str(free.getsockname()[1])}
        with ThreadPoolExecutor() as pool:
            nodes = [
                pool.submit(script, "train.py", *flags, NODE_RANK=str(rank), FAULT=fault, **meeting)
                for rank, fault in enumerate(faults)
            ]
        return [node.result().returncode for node in nodes]

    assert launch("", "SIGUSR1@5") == [75, 75]
    assert launch("SIGKILL@5", "SIGTERM@7") == [75, 75]  # so step 5 was saved
    assert launch("SIGKILL@7", "") == [0, 0]
    torch.testing.assert_close(weights(one_process), weights(tmp_path), atol=5e-5, rtol=0)


def test_after_a_fetch_a_config_and_an_attack_run_offline(tiny, tmp_path):
    small = "sentence-transformers/all-MiniLM-L6-v2"
    config = {"task": "classifier", "model": {"backbone": small}, "data": {"train": str(REVIEWS), "epochs": 1}}
    (tmp_path / "config.yaml").write_text(yaml.safe_dump(config))
    attack = ["--victim", tiny["sentiment"], "--data", REVIEWS, "--recipe", "paper", "--checkpoint", tiny["bert"]]
    cache = {"HF_HUB_CACHE": str(tmp_path / "hub")}
    fetched = script("semdom/cli/main.py", "fetch", tmp_path / "config.yaml", *attack, **cache)
    assert fetched.returncode == 0, fetched.stderr
    jobs = {
        "train.py": ["--config", tmp_path / "config.yaml", f"--trainer.default_root_dir={tmp_path}/train"],
        "attack.py": [*attack, "--n", 3, "--out", tmp_path / "run"],
    }
    for name, flags in jobs.items():
        offline = script(name, *flags, HF_HUB_OFFLINE="1", **cache)
        assert offline.returncode == 0, offline.stderr


def submit(folder, *command, **environment):
    """Run a submitting command and wait until the queue is empty. Returns the jobs' output."""
    subprocess.run(list(map(str, command)), cwd=folder, env=child_environment(**environment), check=True)
    deadline = time.monotonic() + 400
    while queued := subprocess.check_output(["squeue", "--noheader"], text=True):
        assert time.monotonic() < deadline, queued
        time.sleep(1)
    return "".join(path.read_text() for path in folder.glob("slurm-*.out"))


@on_slurm
def test_slurm_training_is_requeued_and_ends_as_one_process(tiny, one_process, tmp_path):
    flags = training_flags(tiny["bert-no-dropout"], tmp_path, *UNCLIPPED, "--trainer.callbacks+=faults.AtStep")
    sbatch = ["sbatch", *ON_CPUS, "--ntasks-per-node=2", ROOT / "slurm/train.sbatch"]
    output = submit(tmp_path, *sbatch, *flags, FAULT="slurm-warning@5")
    assert "REQUEUE" in output and "Wrote" in output, output
    torch.testing.assert_close(weights(one_process), weights(tmp_path), atol=5e-5, rtol=0)


@on_slurm
def test_slurm_attack_is_requeued_and_gives_the_rows_of_one_process(tmp_path):
    sbatch = ["sbatch", *ON_CPUS, "--ntasks-per-node=2", ROOT / "slurm/attack.sbatch"]
    output = submit(tmp_path, *sbatch, *many_rows_flags(tmp_path), FAULT="slurm-warning@699")
    assert "REQUEUE" in output and "report.html" in output, output
    assert list(semdom.Run(tmp_path / "run").rows()) == list(quick_attack(MANY).rows())


@on_slurm
def test_slurm_runs_a_grid_stage_by_stage(tiny, tmp_path):
    dataset = {"data": str(REVIEWS), "rows": 4, "proposer": "trained", "quality": True}
    grid = dict.fromkeys(("untrained_proposer", "encoder", "syn_model"), tiny["bert"]) | {
        "recipes": ["bae", "paper"],
        "proposers": {"trained": {"data.cycles": 2}},
        "datasets": {"mr": dataset | {"victims": {"bert": tiny["sentiment"]}}},
    }
    (tmp_path / "grid.yaml").write_text(yaml.safe_dump(grid))
    command = [ROOT / "slurm/submit_grid.sh", "grid.yaml", "--out", "grid"]
    output = submit(tmp_path, *command, WORKERS="2", OPTIONS=" ".join(ON_CPUS))
    assert "6 of 6 cells are finished" in output and (tmp_path / "grid/report/table3.md").exists(), output
