#!/bin/sh
# Usage: cargo-runner.sh NODE REPORT BINARY ARGS...
# Documentation examples and binaries with a harness of their own run as they are.
node=$1 report=$2
shift 2
if [ -f "$1.d" ] && grep -qaF 'Write logs to the specified file' "$1"; then
  AGENT_FIX_NODE_OPTIONS=${NODE_OPTIONS-} NODE_OPTIONS= exec "$node" "${0%/*}/cargo-binary.cjs" "$report" "$@"
fi
exec "$@"
