#!/bin/sh
# Stands on PATH under an interpreter's name, for scripts that overwrite NODE_OPTIONS or PYTHONPATH.
[ -z "${AGENT_FIX_PROBES-}" ] || . "$AGENT_FIX_PROBES/preloads.sh"
exec "$(PATH=${PATH#*"${0%/*}:"} command -v "${0##*/}")" "$@"
