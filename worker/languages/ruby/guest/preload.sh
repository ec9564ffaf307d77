case "${RUBYOPT-}" in
  *"$AGENT_FIX_GUEST/ruby/"*) ;;
  *) export RUBYOPT="-r$AGENT_FIX_GUEST/ruby/guest/preload.rb${RUBYOPT:+ $RUBYOPT}" ;;
esac
