#!/bin/sh
# Usage: under-gdb.sh PROGRAM ARGUMENT...
export AGENT_FIX_UNDER_GDB=1
command -v gdb >/dev/null || exec "$@"
# gdb has a Python of its own, which must not load the Python probe.
PYTHONPATH= exec gdb -nx -batch-silent -return-child-result -iex 'set auto-load safe-path /' -x "${0%/*}/gdb_probe.py" --args "$@"
