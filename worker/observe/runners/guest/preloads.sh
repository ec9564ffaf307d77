# Makes Node.js and Python load the reporters first, keeping whatever the variables already hold.
case "${NODE_OPTIONS-}" in
  *"$AGENT_FIX_GUEST/node/preload.cjs"*) ;;
  *) export NODE_OPTIONS="--require=$AGENT_FIX_GUEST/node/preload.cjs${NODE_OPTIONS:+ $NODE_OPTIONS}" ;;
esac
case "${PYTHONPATH-}" in
  "$AGENT_FIX_GUEST/python"*) ;;
  *) export PYTHONPATH="$AGENT_FIX_GUEST/python${PYTHONPATH:+:$PYTHONPATH}" ;;
esac
