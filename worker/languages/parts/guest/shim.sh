#!/bin/sh
# Stands on PATH under a program's name. It wraps the runners that take no preload, and puts the preloads back for
# scripts that overwrite NODE_OPTIONS or PYTHONPATH.
name=${0##*/}
program=
set -f
IFS=:
# Only folders after this one count: a wrapper that comes before it may be what called it.
case ":$PATH:" in *":${0%/*}:"*) later=${PATH#*"${0%/*}"} ;; *) later=$PATH ;; esac
for folder in $later; do
  if [ -f "$folder/$name" ] && [ -x "$folder/$name" ] && [ "$folder" != "${0%/*}" ]; then
    program=$folder/$name
    break
  fi
done
unset IFS
if [ -z "$program" ]; then
  echo "$name: command not found" >&2
  exit 127
fi
set +f
[ -n "${AGENT_FIX_GUEST-}" ] || exec "$program" "$@"

# Usage: wrap SCRIPT ARGUMENT...   Hands the program to a Node.js script of ours, which runs it and reports its tests.
wrap() {
  script=$AGENT_FIX_GUEST/$1
  shift
  AGENT_FIX_NODE_OPTIONS=${NODE_OPTIONS-} NODE_OPTIONS='' exec "$AGENT_FIX_NODE" "$script" "$program" "$@"
}

if [ -n "${AGENT_FIX_REPORTS-}" ]; then
  for rules in "$AGENT_FIX_GUEST"/*/guest/wrap.sh; do . "$rules"; done
fi
for preload in "$AGENT_FIX_GUEST"/*/guest/preload.sh; do . "$preload"; done
exec "$program" "$@"
