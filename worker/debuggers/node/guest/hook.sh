export NODE_OPTIONS="--require $AGENT_FIX_DEBUG_GUEST/preload.cjs --inspect-publish-uid=http $NODE_OPTIONS"
