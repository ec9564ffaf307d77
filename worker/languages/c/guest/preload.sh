# Probes reach native programs through a library, once that has been built.
library=$AGENT_FIX_GUEST/c/guest/probes/preload.so
if [ "${AGENT_FIX_PROBE_MODE:-coverage}" != coverage ] && [ -f "$library" ]; then
  case "${LD_PRELOAD-}" in
    *"$library"*) ;;
    *)
      export LD_PRELOAD="$library${LD_PRELOAD:+:$LD_PRELOAD}"
      # AddressSanitizer refuses to start unless it is loaded first, and its leak check cannot run under a debugger.
      export ASAN_OPTIONS="${ASAN_OPTIONS:+$ASAN_OPTIONS:}verify_asan_link_order=0:detect_leaks=0:abort_on_error=1"
      ;;
  esac
fi
