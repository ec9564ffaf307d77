export LD_PRELOAD="$AGENT_FIX_GUEST/c/guest/gdb/intercept.so${LD_PRELOAD:+:$LD_PRELOAD}"
export CARGO_PROFILE_DEV_DEBUG=true CARGO_PROFILE_DEV_OPT_LEVEL=0
export CARGO_PROFILE_RELEASE_DEBUG=true CARGO_PROFILE_RELEASE_STRIP=false
# The leak checker cannot work under a debugger.
export ASAN_OPTIONS="${ASAN_OPTIONS:+$ASAN_OPTIONS:}abort_on_error=1:detect_leaks=0:verify_asan_link_order=0"
export GTEST_BREAK_ON_FAILURE=1 GTEST_CATCH_EXCEPTIONS=0 CK_FORK=no
