#!/usr/bin/env bash
# Submits a grid as one job array for each stage, each after the one before. Workers share a stage's cells.
#   [WORKERS=8] [OPTIONS="--partition=gpu"] slurm/submit_grid.sh configs/grids/full.yaml --out runs/full
set -euo pipefail

after=
for stage in train attack measure report; do
    workers=${WORKERS:-8}
    [ "$stage" = report ] && workers=1
    # shellcheck disable=SC2086  # OPTIONS is a list of flags
    job=$(sbatch --parsable --array="1-$workers" --kill-on-invalid-dep=yes $after ${OPTIONS:-} \
        "$(dirname "$0")/grid.sbatch" "$@" --stage "$stage")
    echo "$stage: job $job"
    after=--dependency=afterok:${job%%;*}
done
