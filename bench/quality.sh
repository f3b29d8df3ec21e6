#!/usr/bin/env bash
# The built material against the simulator's truth: by frame count, and on random vessels and rigs.
set -euo pipefail
cd "$(dirname "$0")/.."
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
build/bench/map_quality "$work" frames
build/bench/map_quality "$work" vessels 201 212
