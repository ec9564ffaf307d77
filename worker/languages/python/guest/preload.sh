case "${PYTHONPATH-}" in
  "$AGENT_FIX_GUEST/python/"*) ;;
  *) export PYTHONPATH="$AGENT_FIX_GUEST/python/guest${PYTHONPATH:+:$PYTHONPATH}" ;;
esac
