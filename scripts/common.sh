# What the scripts in this folder share. `./dev` installs their packages and starts them.
# shellcheck shell=bash disable=SC2034
set -euo pipefail
checkout=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
manifest=(--manifest-path "$checkout/Cargo.toml" --locked)
built=${CARGO_TARGET_DIR:-$checkout/target}
cache=${XDG_CACHE_HOME:-$HOME/.cache}/gleaner

fail() {
    echo "error: $*" >&2
    exit 1
}

rust_version() {
    rustc --version | cut -d ' ' -f 2
}
