#!/bin/bash
# Usage: lock-by-date.sh TOOLCHAIN_HOME TIME
# Gives the workspace around the current folder the lockfile that it would have got at that time, if it has none.
# The Cargo of that day takes no date, so a later one resolves for it.
set -euo pipefail
home=$1
manifest=$("$home/bin/cargo" locate-project --workspace --message-format plain 2>/dev/null) || exit 0
lockfile=${manifest%/*}/Cargo.lock
[ ! -e "$lockfile" ] || exit 0

# The option is unstable, so the version is fixed.
resolver=$("${0%/*}/../../parts/guest/ask.sh" toolchain rust 1.95)
RUSTC=$home/bin/rustc RUSTC_BOOTSTRAP=1 \
  "$resolver/bin/cargo" generate-lockfile --quiet -Z unstable-options --publish-time "$2"
# Cargo before 1.78 refuses format 4, which differs only in how it writes the addresses of git dependencies.
sed -i 's/^version = 4$/version = 3/' "$lockfile"
