case "${NODE_OPTIONS-}" in
  *"$AGENT_FIX_GUEST/javascript/"*) ;;
  *) export NODE_OPTIONS="--require=$AGENT_FIX_GUEST/javascript/guest/preload.cjs${NODE_OPTIONS:+ $NODE_OPTIONS}" ;;
esac
