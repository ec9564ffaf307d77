#!/bin/sh
# Usage: ask.sh REQUEST ARGUMENT...
# Asks the worker through broker.mjs, and prints its answer. A refusal goes to standard error, with status 1.
answer=$(printf '%s\0' "$@" | env -u LD_PRELOAD curl --disable --silent --show-error --noproxy '*' --fail-with-body \
  --retry 20 --retry-connrefused --retry-delay 1 --data-binary @- http://127.0.0.1:61713/ask 2>/dev/null) || {
  echo "agent-fix: ${answer:-the worker did not answer}" >&2
  exit 1
}
[ -z "$answer" ] || printf '%s\n' "$answer"
