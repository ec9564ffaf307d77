export PYTHONPATH="$AGENT_FIX_DEBUG_GUEST${PYTHONPATH:+:$PYTHONPATH}"
export PYTHONUNBUFFERED=1 PYTEST_TIMEOUT=0
export PYDEVD_DISABLE_FILE_VALIDATION=1 PYDEVD_USE_FRAME_EVAL=NO IDE_PROJECT_ROOTS=/workspace
# Coverage and the debugger both need the one trace function that Python allows.
export PYTEST_PLUGINS="agent_fix_no_coverage${PYTEST_PLUGINS:+,$PYTEST_PLUGINS}"
