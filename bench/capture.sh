#!/usr/bin/env bash
# Time a frame on fake devices (100 ms exposure, 400 ms download, 300 ms move, 100 ms settle), beside a shell loop that
# moves the table and calls gphoto2. Then the full fault soak, which takes some minutes.
set -euo pipefail
cd "$(dirname "$0")/.."
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
frames=20
loop_frames=10

# gcode LINE: sends it to the controller on descriptor 3, and waits for its "ok".
gcode() {
  local answer
  echo "$1" >&3
  while read -r -t 5 answer <&3 && [[ $answer != ok* ]]; do :; done
}

shell_loop() {
  local frame
  for ((frame = 1; frame <= loop_frames; frame++)); do
    gcode "G1 X$((frame * 9)) F600"
    gcode "G4 P0.01"
    sleep 0.1
    HOME=$work gphoto2 --quiet --camera "PTP/IP Camera" --port "$camera" --capture-image-and-download \
      --filename "$work/$vendor-$frame.jpg" >/dev/null </dev/null
    [[ -s $work/$vendor-$frame.jpg ]]
  done
}

for vendor in generic nikon canon; do
  coproc build/fake_rig serve "$vendor"
  server=$COPROC_PID
  stop=${COPROC[1]}
  read -r rig camera port <&"${COPROC[0]}"

  HOME=$work build/milkink capture "$work/$vendor" --rig "$rig" --pass milk --frames $((frames + 4)) --yes --no-checks \
    >/dev/null
  # The frames at either end wait for things that happen once a pass.
  mapfile -t saved < <(stat -c %.3Y "$work/$vendor"/milk/* | tr -d .,)
  ours=$(((saved[frames + 1] - saved[1]) / frames))
  echo "$vendor: milkink $ours ms a frame"

  # On the other two fakes gphoto2 waits 3 s more for each picture, which may be the fakes' doing.
  if [[ $vendor == generic ]]; then
    exec 3<>"$port"
    started=$(date +%s%3N)
    shell_loop
    theirs=$((($(date +%s%3N) - started) / loop_frames))
    exec 3>&-
    awk "BEGIN { printf \"$vendor: shell loop $theirs ms a frame, %.2f times as long\\n\", $theirs / $ours }"
  fi
  exec {stop}>&-
  wait "$server"
done
[[ ${1:-} == --no-soak ]] || build/fake_rig soak
