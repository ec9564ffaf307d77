#!/bin/bash
# Usage: install-deno.sh [VERSION] [OPTION...]
# Stands for Deno's install script.
set -euo pipefail
version=latest
for word; do [[ $word == -* ]] || version=${word#v}; done
home=$("${0%/*}/../../parts/guest/ask.sh" toolchain deno "$version")
folder=${DENO_INSTALL:-$HOME/.deno}/bin
mkdir -p "$folder"
ln -sf "$home/bin/deno" "$folder/"
