#!/usr/bin/env bash
# The photon mapper beside POV-Ray: the CPU seconds that each needs, start-up included, for the same error.
# clear and sheet are scored against the independent references in ../shared, and are skipped without them. The other
# scenes are scored against a long render of our own.
set -euo pipefail
cd "$(dirname "$0")/.."
source bench/timing.bash
peer=build/bench/render_peer

mapfile -t budgets < <(awk 'BEGIN { for (s = 0.2; s < 9; s *= s < 1 ? 1.06 : 1.2) printf "%.3f\n", s }')
at_most() { awk -v a="$1" -v b="$2" 'BEGIN { exit !(a <= b) }'; }

printf '%-11s %8s %10s %8s %10s %8s %6s\n' scene photons 'POV-Ray s' relMSE 'milkink s' relMSE ratio
for name in clear sheet still_life trio; do
  scene=bench/scenes/$name.toml
  reference=../shared/data/caustics/reference_$name.exr
  if [[ $name == still_life || $name == trio ]]; then
    reference=$work/reference.exr
    build/milkink render "$scene" -o "$reference" --passes 64 --seed 1 >/dev/null
  elif [[ ! -e $reference ]]; then
    echo "$name: skipped, as $reference is absent"
    continue
  fi
  "$peer" pov "$scene" "$work/scene.pov"
  for photons in 300000 1500000; do
    pov_s=$(cpu_seconds povray -D +WT1 +W480 +H360 +FE +A0.1 +AM2 +R2 Declare=Photons=$photons Declare=Gather=60 \
      "+I$work/scene.pov" "+O$work/pov.exr")
    pov_error=$("$peer" score "$work/pov.exr" "$reference")
    for budget in "${budgets[@]}"; do
      our_s=$(cpu_seconds build/milkink render "$scene" -o "$work/ours.exr" --threads 1 --time "$budget")
      our_error=$("$peer" score "$work/ours.exr" "$reference")
      if at_most "$our_error" "$pov_error"; then break; fi
    done
    ratio=$(awk -v a="$pov_s" -v b="$our_s" 'BEGIN { printf "%.1f", a / b }')
    at_most "$our_error" "$pov_error" || ratio=missed
    printf '%-11s %8s %10s %8s %10s %8s %6s\n' "$name" $photons "$pov_s" "$pov_error" "$our_s" "$our_error" "$ratio"
  done
done

wall_seconds() {
  local TIMEFORMAT=%R
  { time build/milkink render bench/scenes/trio.toml -o "$work/ours.exr" --passes 32 --threads "$1" >/dev/null; } 2>&1
}
awk -v one="$(wall_seconds 1)" -v two="$(wall_seconds 2)" \
  'BEGIN { printf "trio, 32 passes: %.2f s on one thread, %.2f s on two (%.2f times as fast)\n", one, two, one / two }'
