#!/usr/bin/env bash
# Trains with one task for each GPU. Its arguments are those of train.py:
#   sbatch [--nodes=2] slurm/train.sbatch --config configs/mr.yaml
#SBATCH --job-name=semdom-train
#SBATCH --nodes=1
#SBATCH --ntasks-per-node=4
#SBATCH --gpus-per-node=4
#SBATCH --cpus-per-task=8
#SBATCH --time=04:00:00
#SBATCH --signal=USR1@120
#SBATCH --requeue
#SBATCH --open-mode=append
set -euo pipefail

srun --kill-on-bad-exit --cpus-per-task="$SLURM_CPUS_PER_TASK" semdom-train "$@" \
    --trainer.devices="$SLURM_NTASKS_PER_NODE" --trainer.num_nodes="$SLURM_JOB_NUM_NODES"
