#!/usr/bin/env bash
# mapbuild on 24 MP JPEGs, beside four tools that only paste each frame's centre column, all on every core.
# The frames take 16 GB and some minutes to make. Set MILKINK_BENCH_DIR to keep them for the next run.
set -euo pipefail
cd "$(dirname "$0")/.."
work=${MILKINK_BENCH_DIR:-$(mktemp -d)}
[[ -n ${MILKINK_BENCH_DIR:-} ]] || trap 'rm -rf "$work"' EXIT
for frames in 72 1200; do
  [[ -e $work/$frames/shoot.toml ]] || build/bench/large_shoot "$work/$frames" $frames
done

# measure COMMAND...: sets wall_s, cpu_s and peak_mb.
measure() {
  command time -o "$work/time" -f '%e %U %S %M' "$@" >/dev/null
  read -r wall_s cpu_s peak_mb < <(awk '{ print $1, $2 + $3, int($4 / 1024) }' "$work/time")
}
calculate() { awk "BEGIN { printf \"%.$1f\", $2 }"; }

# A peer's time goes with the number of frames, so each pastes 144 of the 2,400.
printf '%s\n' "$work"/72/{milk,ink}/*.jpg >"$work/frames"
share=$((144 / $(nproc) + 1))
peer() {
  measure xargs -a "$work/frames" -P "$(nproc)" -n "$2" bash -c "$3" "$work"
  seconds=$(calculate 1 "$wall_s * 2400 / 144")
  printf '%-28s %7s s for 2x1,200\n' "$1" "$seconds"
}
best=1e9
while read -r name count script; do
  peer "$name" "$count" "$script"
  best=$(calculate 1 "$seconds < $best ? $seconds : $best")
done <<TEXT
ImageMagick 1 convert "\$1" -crop 1x6000+2000+0 "\$0/\$\$.ppm"
FFmpeg $share cat "\$@" | ffmpeg -v error -y -f image2pipe -c:v mjpeg -i - -vf crop=2:6000:2000:0,tile=\$#x1 "\$0/\$\$.png"
OpenCV $share build/bench/opencv_columns "\$0/\$\$.png" "\$@"
vips 1 vips crop "\$1" "\$0/\$\$.v" 2000 0 1 6000
TEXT
rm -f "$work"/*.{ppm,png,v}
peer 'djpeg -crop (the floor)' 1 "djpeg -crop 8x6000+2000+0 -outfile /dev/null \"\$1\""
floor_ms=$(calculate 1 "1000 * $cpu_s / 144")

for run in 72 1200 '1200 --every-frame'; do
  read -r frames option <<<"$run"
  rm -rf "$work/material"
  measure build/milkink mapbuild "$work/$frames" -o "$work/material" ${option:+"$option"}
  printf '%-28s %7s s, %s times as fast as the best peer, %s MB\n' "milkink, 2x$run" "$wall_s" "$(calculate 1 "$best / $wall_s")" "$peak_mb"
  [[ $frames == 1200 ]] || few_cpu_s=$cpu_s
done
extra_ms=$(calculate 1 "1000 * ($cpu_s - $few_cpu_s) / (2400 - 144)")
echo "each extra frame: $extra_ms ms of CPU, $(calculate 2 "$extra_ms / $floor_ms") times djpeg -crop"

rm -rf "$work/small"
build/bench/map_quality "$work/small" vessels 1 1 >/dev/null
for shoots in 2 20; do
  rm -rf "$work/batch" "$work/materials" && mkdir "$work/batch"
  for ((i = 0; i < shoots; i++)); do cp -rl "$work/small/vessel_1" "$work/batch/$i"; done
  measure build/milkink mapbuild "$work/batch" -o "$work/materials" 2>/dev/null
  echo "a batch of $shoots small shoots: $wall_s s, $peak_mb MB"
done
