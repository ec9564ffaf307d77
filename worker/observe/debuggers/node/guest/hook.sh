export NODE_OPTIONS="--require $AGENT_FIX_DEBUG_GUEST/preload.cjs $NODE_OPTIONS"
