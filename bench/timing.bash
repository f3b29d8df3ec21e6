# For the scripts of this folder: a scratch folder, and a command's CPU time.
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

# Prints the seconds, and leaves the command's own output in $work/log.
cpu_seconds() {
  local TIMEFORMAT='%U %S'
  { time "$@" >"$work/log" 2>&1; } 2>"$work/time" || { cat "$work/log" >&2 && return 1; }
  awk '{ printf "%.2f", $1 + $2 }' "$work/time"
}
