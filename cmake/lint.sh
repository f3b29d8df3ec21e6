#!/usr/bin/env bash
# Checks format, scripts, the direction of includes, and clang-tidy. With FILEs, clang-tidy reads only those.
set -euo pipefail
cd "$(dirname "$0")/.."

tracked() { git ls-files -co --exclude-standard -- "$@"; }

# A file that passed is not read again until it, a header that it includes, or the checks change.
tidy() {
  local inputs stamp cache=${XDG_CACHE_HOME:-$HOME/.cache}/milkink-tidy
  mapfile -t inputs < <(g++ -std=c++20 -MM -MG -nostdinc -w -I. "$1" 2>/dev/null | tr -s '\\ ' '\n' | grep -Fx -f <(tracked))
  stamp=$cache/$({ clang-tidy --version && cat .clang-tidy "$1" "${inputs[@]}"; } | sha256sum | cut -c1-40)
  [[ -e $stamp ]] && return
  clang-tidy -p build --quiet --extra-arg=-Wno-unknown-warning-option --extra-arg=-fno-caret-diagnostics "$1" || return 1
  mkdir -p "$cache" && touch "$stamp"
}

if [[ ${1:-} == --tidy-one ]]; then
  tidy "$2"
  exit
fi

# Folder, then what it may include besides itself. docs/architecture.md draws the same arrows.
arrows() {
  cat <<TEXT
core/base core/base
core/image core/base
core/optics core/base|core/image
core/formats core
capture core
calibration core
mapbuild core|calibration
preview/scene core
preview/export core|preview/scene
preview/offline core|preview/scene
preview/realtime core|preview/scene|preview/offline
datasets core|capture|preview
cli core|capture|calibration|mapbuild|preview|datasets
TEXT
}

status=0
while read -r folder allowed; do
  if grep -rnE --include='*.h' --include='*.cpp' '^#include "' "$folder" | grep -vE "#include \"($folder|$allowed)/"; then
    echo "The includes above run against the arrows in docs/architecture.md." >&2
    status=1
  fi
done < <(arrows)
# Two types of one name link without a word, and then share one destructor.
# shellcheck disable=SC2016  # the dollars are awk's
if tracked '*.h' | xargs awk '/^namespace / { space = $2 } /^(struct|class) [A-Za-z]+ [{:]/ {
  if ((space, $2) in home) print space "::" $2 " is defined in both " home[space, $2] " and " FILENAME
  home[space, $2] = FILENAME }' | grep .; then
  status=1
fi
tracked '*.cpp' '*.h' | xargs clang-format --dry-run --Werror || status=1
tracked dev .ci/run '*.sh' '*.bash' | xargs shellcheck -x || status=1
# Debian's modules are not on the path of a Node.js from elsewhere.
export NODE_PATH=/usr/share/nodejs:/usr/lib/nodejs
tracked '*.js' | xargs eslint --format unix || status=1
tracked '*.js' | xargs tsc --allowJs --checkJs --noEmit --strict --target es2020 --typeRoots cmake || status=1
if (($#)); then printf '%s\n' "$@"; else tracked '*.cpp'; fi |
  xargs -P "${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}" -n 1 cmake/lint.sh --tidy-one || status=1
exit $status
