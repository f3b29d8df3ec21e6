#!/usr/bin/env bash
# Builds a folder of shoots in several processes with GNU parallel: gnu_parallel.sh SHOOTS MATERIALS [PROCESSES]
# Each process may need 2 GB. To use machines that share the folders, add --sshlogin HOST1,HOST2.
set -euo pipefail
processes=${3:-2}
threads=$((($(nproc) + processes - 1) / processes))
seq "$processes" | parallel --quote --line-buffer --jobs "$processes" \
  milkink mapbuild "$1" -o "$2" --shard "{}/$processes" --threads "$threads"
