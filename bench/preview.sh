#!/usr/bin/env bash
# The preview: its error beside POV-Ray's for the CPU time, its frame rate, the stress scenes' memory, and the three
# occlusion methods against the ray-traced reference. It needs Xvfb for the window.
set -euo pipefail
cd "$(dirname "$0")/.."
source bench/timing.bash
peer=build/bench/render_peer
# field KEY: a number from the last command's summary.
field() { sed -n "s/^ *\"$1\": \([0-9.e+-]*\).*/\1/p" "$work/log"; }

reference=../shared/data/caustics/reference_sheet.exr
if [[ -e $reference ]]; then
  printf '%-42s %8s %8s\n' 'sheet, 480x360' 'CPU s' relMSE
  row() { printf '%-42s %8s %8s\n' "$1" "$2" "$("$peer" score "$work/a.exr" "$reference")"; }
  "$peer" pov bench/scenes/sheet.toml "$work/scene.pov"
  pov_s=$(cpu_seconds povray -D +WT1 +W480 +H360 +FE +A0.1 +AM2 +R2 Declare=Photons=300000 Declare=Gather=60 \
    "+I$work/scene.pov" "+O$work/a.exr")
  row POV-Ray "$pov_s"
  rm "$work/a.exr"
  for options in '' '--passes 4 --photons 0.3'; do
    read -ra words <<<"$options"
    our_s=$(cpu_seconds build/milkink preview bench/scenes/sheet.toml --screenshot "$work/a.exr" "${words[@]}")
    row "preview $options ($(awk -v a="$pov_s" -v b="$our_s" 'BEGIN { printf "%.1fx", a / b }'))" "$our_s"
  done
  row 'preview --glass cubemap' "$(cpu_seconds build/milkink preview bench/scenes/sheet.toml --screenshot "$work/a.exr" --glass cubemap)"
else
  echo "sheet: skipped, as $reference is absent"
fi

echo
build/milkink demo -o "$work/demo" --time 0.1 >/dev/null 2>&1
vase=$work/demo/material
for cache in true false; do
  echo "The demo vase at 960x540, shader cache $([[ $cache == true ]] && echo off || echo on):"
  MESA_SHADER_CACHE_DISABLE=$cache xvfb-run -a -s '-screen 0 1280x720x24' build/milkink preview "$vase" --size 960x540 --orbit 8
done

printf '\n%-16s %10s %10s %10s %10s %8s\n' '960x540' 'budget MB' 'peak MB' 'cube maps' 'cube side' 'pass ms'
for name in stress_spheres stress_lights stress_mesh; do
  build/milkink preview "datasets/scenes/$name.toml" --screenshot "$work/a.png" --size 960x540 --memory 96 --passes 2 \
    --photons 0.1 --json >"$work/log"
  printf '%-16s %10s %10.0f %10s %10s %8.0f\n' $name 96 "$(field memory_mb)" "$(field cube_maps)" "$(field cube_side)" "$(field pass_ms)"
  xvfb-run -a -s '-screen 0 1280x720x24' build/milkink preview "datasets/scenes/$name.toml" --size 960x540 --memory 96 --orbit 5
done

printf '\n%-16s %14s %14s %8s\n' 'occlusion' 'error, 1 pass' 'error, 16' 'pass ms'
scene=(datasets/scenes/occlusion.toml --size 960x540 --occlusion-mm 50)
build/milkink render "${scene[@]}" -o "$work/ref.tif" --passes 1 --parts >/dev/null
error() {
  build/milkink preview "${scene[@]}" --show occlusion --occlusion "$1" --passes "$2" --screenshot "$work/a.tif" --json >"$work/log"
  convert -quiet "$work/a.tif" "$work/ref_occlusion.tif" -colorspace RGB -metric RMSE -compare -format '%[distortion]' info:
}
for method in none sphere hemisphere horizon; do
  printf '%-16s %14.4f %14.4f %8.0f\n' $method "$(error $method 1)" "$(error $method 16)" "$(field pass_ms)"
done
