#!/bin/sh
# Usage: enter.sh RUN_FOLDER COMMAND...
# Runs the command with each language's preload in the processes beneath it. What the preloads do depends on which of
# AGENT_FIX_REPORTS, AGENT_FIX_PROBE and AGENT_FIX_DEBUGGER is set.
export AGENT_FIX_GUEST="${0%/parts/guest/*}"
folder=$1
shift

mkdir -p "$folder/bin"
echo $$ >"$folder/pid"
PATH=${AGENT_FIX_INTERPRETER:+$AGENT_FIX_INTERPRETER:}$PATH
for name in $AGENT_FIX_SHIMMED; do
  if command -v "$name" >/dev/null; then ln -sf "${0%/*}/shim.sh" "$folder/bin/$name"; fi
done
export PATH="$folder/bin:$PATH"

for preload in "$AGENT_FIX_GUEST"/*/guest/preload.sh; do . "$preload"; done
debug=$AGENT_FIX_GUEST/${AGENT_FIX_DEBUGGER-}/guest/debug.sh
if [ -f "$debug" ]; then . "$debug"; fi
exec "$@"
