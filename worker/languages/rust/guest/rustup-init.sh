#!/bin/bash
# Usage: rustup-init.sh FOLDER_OF_PROXIES OPTION...
# Stands for rustup's install script. rustup is there already, so only the default toolchain is left to set up.
set -euo pipefail
rustup=("${0%/*}/rustup.sh" rustup)
proxies=$1 name=stable parts=()
shift
while [ $# -gt 0 ]; do
  case $1 in
    --*=*) set -- "${1%%=*}" "${1#*=}" "${@:2}" && continue ;;
    --default-toolchain) name=$2 && shift ;;
    -c | --component | -t | --target) parts+=("$1" "$2") && shift ;;
  esac
  shift
done
home=${CARGO_HOME:-$HOME/.cargo}
mkdir -p "$home/bin"
touch "$home/env"
ln -sf "$proxies"/* "$home/bin/"
[ "$name" != none ] || exit 0
"${rustup[@]}" install "$name" "${parts[@]}"
"${rustup[@]}" default "$name"
