#!/usr/bin/env bash
# Shares an attack's rows among the tasks. Its arguments are those of attack.py:
#   sbatch [--nodes=2] slurm/attack.sbatch --victim bert-mr --data mr --out runs/mr
#SBATCH --job-name=semdom-attack
#SBATCH --nodes=1
#SBATCH --ntasks-per-node=4
#SBATCH --gpus-per-node=4
#SBATCH --cpus-per-task=8
#SBATCH --time=04:00:00
#SBATCH --signal=USR1@120
#SBATCH --requeue
#SBATCH --open-mode=append
set -euo pipefail

# --wait=0: tasks finish at their own pace, whatever the site's default.
srun --wait=0 --cpus-per-task="$SLURM_CPUS_PER_TASK" semdom-attack "$@"
