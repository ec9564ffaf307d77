# Usage: launch.sh HOOK_FOLDER RUN_FOLDER|- COMMAND...
# Runs a step's shell with a debugger's hook in its environment. A build step has no run folder.
export AGENT_FIX_DEBUG_GUEST="$1"
if [ "$2" != - ]; then
  export AGENT_FIX_DEBUG_PIPE="$2/announcements"
  echo $$ >"$2/pid"
fi
shift 2
. "$AGENT_FIX_DEBUG_GUEST/hook.sh"
exec "$@"
