#!/bin/sh
# Usage: probe.sh MODE REQUEST_FILE COMMAND...
# Runs the command so that each process beneath it loads a probe, which records what the request asks for.
guest=${0%/*}
mode=$1
export AGENT_FIX_PROBE="$2" AGENT_FIX_PROBES="$guest"
shift 2

links=${AGENT_FIX_PROBE%/*}/bin
mkdir -p "$links"
chmod +x "$guest/interpreter.sh" "$guest/native/under-gdb.sh"
for name in node python python3 pytest; do
  if command -v "$name" >/dev/null; then ln -s "$guest/interpreter.sh" "$links/$name"; fi
done
export PATH="$links:$PATH"
. "$guest/preloads.sh"

if [ "$mode" != coverage ] && [ -f "$guest/native/preload.so" ]; then
  export LD_PRELOAD="$guest/native/preload.so${LD_PRELOAD:+:$LD_PRELOAD}" AGENT_FIX_PROBE_MODE="$mode"
  # AddressSanitizer refuses to start unless it is loaded first, and its leak check cannot run under a debugger.
  export ASAN_OPTIONS="${ASAN_OPTIONS:+$ASAN_OPTIONS:}verify_asan_link_order=0:detect_leaks=0:abort_on_error=1"
fi
exec "$@"
