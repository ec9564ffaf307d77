#!/bin/bash
# Usage: rustup-init.sh FOLDER_OF_PROXIES OPTION...
# Stands for rustup's install script. rustup is there already, so only the default toolchain is left to set up.
set -euo pipefail
rustup=("${0%/*}/rustup.sh" rustup)
proxies=$1 option= parts=()
name=$(cat "${RUSTUP_HOME:-$HOME/.rustup}/default" 2>/dev/null || echo stable)
shift
while [ $# -gt 0 ]; do
  case $option:$1 in
    *:--*=*) set -- "${1%%=*}" "${1#*=}" "${@:2}" && continue ;;
    *:-*) option=$1 ;;
    --default-toolchain:*) name=$1 ;;
    -c:* | --component:* | -t:* | --target:*) parts+=("$option" "$1") ;;
  esac
  shift
done
home=${CARGO_HOME:-$HOME/.cargo}
mkdir -p "$home/bin"
printf 'export PATH=%q:"$PATH"\n' "$home/bin" >"$home/env"
ln -sf "$proxies"/* "$home/bin/"
[ "$name" != none ] || exit 0
"${rustup[@]}" install "$name" "${parts[@]}"
"${rustup[@]}" default "$name"
