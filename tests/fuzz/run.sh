#!/usr/bin/env bash
# run.sh [SECONDS [NAME...]]: builds the fuzz targets, and runs those named, or all, for that long each.
set -euo pipefail
cd "$(dirname "$0")/../.."
seconds=${1:-60}
names=("${@:2}")
((${#names[@]})) || mapfile -t names < <(basename -s .cpp tests/fuzz/*.cpp)

[[ -f build-fuzz/build.ninja ]] || cmake --preset fuzz
cmake --build build-fuzz --parallel "${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}" --target fuzz_targets
# In memory, since the journal waits for the disk at each record.
TMPDIR=$(mktemp -d -p /dev/shm)
export TMPDIR
trap 'rm -rf "$TMPDIR"' EXIT

status=0
for name in "${names[@]}"; do
  found=build-fuzz/found/$name
  mkdir -p "$found/corpus"
  seeds=tests/fuzz/seeds/$name
  [[ $name != rig ]] || seeds=datasets/rigs
  if "build-fuzz/tests/fuzz/fuzz_$name" -max_total_time="$seconds" -max_len=4096 -timeout=10 \
    -artifact_prefix="$found/" "$found/corpus" "$seeds" 2>"$found/log"; then
    echo "$name: $(tail -n 1 "$found/log")"
  else
    echo "$name: FAILED. $found/log has the whole report."
    grep -E 'does not hold|runtime error|ERROR|what\(\)|Assertion|Test unit written' "$found/log" || true
    status=1
  fi
done
exit $status
