#!/bin/sh
# Usage: under-gdb.sh PROGRAM ARGUMENT...
export AGENT_FIX_UNDER_GDB=1
command -v gdb >/dev/null || exec "$@"
# gdb has a Python of its own, which needs Rust's pretty-printers and must not load the Python probe.
printers=$(rustc --print sysroot 2>/dev/null)/lib/rustlib/etc
PYTHONPATH=$printers exec gdb -nx -batch-silent -return-child-result -iex 'set auto-load safe-path /' -d "$printers" \
  -x "${0%/*}/gdb_probe.py" --args "$@"
