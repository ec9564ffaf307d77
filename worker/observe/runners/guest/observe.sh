#!/bin/sh
# Usage: observe.sh REPORT_FOLDER NODE COMMAND...
# Runs the command so that the test runners beneath it write their reports to the folder.
guest=${0%/*}
export AGENT_FIX_REPORTS="$1" AGENT_FIX_NODE="$2" AGENT_FIX_GUEST="$guest"
shift 2

mkdir -p "$AGENT_FIX_REPORTS/bin"
: >"$AGENT_FIX_REPORTS/started"
chmod +x "$guest/shim.sh"
shimmed=
for name in node python python3 pytest coverage uv poetry pdm pipenv go cargo ctest; do
  if command -v "$name" >/dev/null; then shimmed="$shimmed $name"; fi
done
for name in $shimmed; do ln -s "$guest/shim.sh" "$AGENT_FIX_REPORTS/bin/$name"; done
export PATH="$AGENT_FIX_REPORTS/bin:$PATH"

. "$guest/preloads.sh"
exec "$@"
