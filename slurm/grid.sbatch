#!/usr/bin/env bash
# One worker of one stage of a grid. slurm/submit_grid.sh submits it.
#SBATCH --job-name=semdom-grid
#SBATCH --ntasks=1
#SBATCH --gpus-per-node=1
#SBATCH --cpus-per-task=8
#SBATCH --time=04:00:00
#SBATCH --signal=USR1@120
#SBATCH --requeue
#SBATCH --open-mode=append
set -euo pipefail

srun --cpus-per-task="$SLURM_CPUS_PER_TASK" semdom reproduce "$@"
