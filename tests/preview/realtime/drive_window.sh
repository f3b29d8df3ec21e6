#!/usr/bin/env bash
# Works the preview's window as a user would, on the X display that it is given, and saves the scene after each step.
# usage: drive_window.sh MILKINK FOLDER. FOLDER holds batch/vase_2, batch/vase_10 and rebuilt, which are materials.
set -euo pipefail
cd "$2"
# Mesa leaks 240 bytes as the window closes, and is unloaded before a suppression could name it.
export ASAN_OPTIONS=detect_leaks=0
"$1" preview batch --studio lightbox --size 560x520 --passes 1 --photons 0.02 --json >summary.json 2>log &
pid=$!
trap 'kill "$pid" 2>/dev/null || true; cat log >&2' EXIT

until_true() {
  for _ in {1..1200}; do
    if "$@" 2>/dev/null; then return; fi
    kill -0 "$pid"
    sleep 0.1
  done
  echo "It never came true: $*" >&2
  return 1
}
is_settled() { xdotool search --name "^$1 - milkink\$" >window; }
point() { xdotool mousemove --window "$(<window)" "$1" "$2"; }
drag() { point "$2" "$3" && xdotool mousedown "$1" && point "$4" "$5" && xdotool mouseup "$1"; }
# press KEYS FILE: waits for the file that the keys save.
press() { xdotool key "$1" && until_true test -e "$2"; }
ticks() { awk '{ print $14 + $15 }' "/proc/$pid/stat"; }

until_true is_settled vase_2
xdotool windowfocus "$(<window)"
point 100 100
press ctrl+s vase_2-001.toml

xdotool keydown ctrl && drag 1 280 330 220 330 && xdotool keyup ctrl
xdotool keydown shift && drag 1 100 100 230 100 && xdotool keyup shift
press ctrl+s vase_2-002.toml

drag 1 50 100 180 100
xdotool click 4
press ctrl+s vase_2-003.toml

# The panel's slider for the index. The panel looks at the pointer once a frame, and a saved picture shows that frames
# have been drawn. So one comes before the pointer moves there, or the panel could take the earlier clicks as its own,
# and one before the button is let go.
press s vase_2-001.png
point 455 227 && xdotool mousedown 1
press s vase_2-002.png
xdotool mouseup 1
press s vase_2-003.png
press ctrl+s vase_2-004.toml

touch -d '1 hour ago' rebuilt/material.toml # a coarse clock could give both materials one time
mv batch/vase_2 old && mv rebuilt batch/vase_2
until_true grep -q Reloaded log
press s vase_2-004.png

xdotool key Next
until_true is_settled vase_10
# Asleep, it uses next to no processor time.
is_asleep() {
  local before
  before=$(ticks) && sleep 1 && (($(ticks) - before < 5))
}
until_true is_asleep
xdotool key q
wait "$pid"
