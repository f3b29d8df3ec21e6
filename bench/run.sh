#!/usr/bin/env bash
# Runs the benchmarks named, or all of them. Each script in this folder prints milkink beside its peers.
set -euo pipefail
cd "$(dirname "$0")/.."
names=("$@")
((${#names[@]})) || mapfile -t names < <(basename -s .sh bench/*.sh | grep -vx run)
for name in "${names[@]}"; do
  echo "== $name"
  "bench/$name.sh"
done
