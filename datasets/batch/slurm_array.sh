#!/usr/bin/env bash
# Builds a folder of shoots as a Slurm job array: sbatch --array=1-10 slurm_array.sh SHOOTS MATERIALS
# Submit it again after a failure or a time-out, and only what is missing is built.
#SBATCH --job-name=milkink
#SBATCH --cpus-per-task=4
#SBATCH --mem=4G
set -euo pipefail
shard=$((SLURM_ARRAY_TASK_ID - SLURM_ARRAY_TASK_MIN + 1))
exec milkink mapbuild "$1" -o "$2" --shard "$shard/$SLURM_ARRAY_TASK_COUNT" --threads "${SLURM_CPUS_PER_TASK:-1}"
