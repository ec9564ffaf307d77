# Makes Node.js and Python load the probes first, keeping whatever the variables already hold.
case "${NODE_OPTIONS-}" in
  *"$AGENT_FIX_PROBES/"*) ;;
  *) export NODE_OPTIONS="--require=$AGENT_FIX_PROBES/node/probe.cjs${NODE_OPTIONS:+ $NODE_OPTIONS}" ;;
esac
case "${PYTHONPATH-}" in
  "$AGENT_FIX_PROBES/"*) ;;
  *) export PYTHONPATH="$AGENT_FIX_PROBES/python${PYTHONPATH:+:$PYTHONPATH}" ;;
esac
