#!/bin/sh
# Usage: on-demand.sh HOME_LINK PROGRAM ARGUMENT...
# Stands for a preinstalled program until it is first called. The worker then points the link at the real toolchain.
link=$1 program=$2
shift 2
home=$("${0%/*}/ask.sh" default "${link##*/}") || exit 127
exec "$home/bin/$program" "$@"
