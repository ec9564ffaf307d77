#!/bin/bash
# Usage: install-uv.sh VERSION
# Stands for uv's install script, and reads the same variables for where to put it.
set -euo pipefail
home=$("${0%/*}/../../parts/guest/ask.sh" toolchain uv "$1")
folder=${UV_INSTALL_DIR:-${UV_UNMANAGED_INSTALL:-${XDG_BIN_HOME:-$HOME/.local/bin}}}
mkdir -p "$folder"
ln -sf "$home/bin/uv" "$home/bin/uvx" "$folder/"
[ -z "${UV_UNMANAGED_INSTALL-}${UV_NO_MODIFY_PATH-}" ] || exit 0
printf 'export PATH=%q:"$PATH"\n' "$folder" >"$folder/env"
echo "$folder" >>"${GITHUB_PATH:-/dev/null}"
