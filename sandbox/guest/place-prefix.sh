#!/bin/bash
# Makes a prefix of the store writable at its own path, and prints the variables that its activation scripts set.
# usage: place-prefix.sh PREFIX
prefix=$1

# Under bubblewrap the store is a lower layer of the root. Docker has no such thing, so there the prefix is copied.
if [ ! -d "$prefix" ]; then
  cp --archive --reflink=auto "/.agent-fix/store/root$prefix" "$prefix.$$" || exit
  mv --no-target-directory "$prefix.$$" "$prefix" || rm -rf "$prefix.$$"
fi

# shellcheck disable=SC2016
exec env -i HOME="$HOME" CONDA_PREFIX="$prefix" PATH="$prefix/bin:/usr/bin:/bin" bash -c '
  for script in "$CONDA_PREFIX"/etc/conda/activate.d/*.sh; do [ -f "$script" ] && . "$script" >&2; done
  exec env -0'
