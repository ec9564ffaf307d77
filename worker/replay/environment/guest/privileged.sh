#!/bin/sh
# Stands in for sudo and the system's package managers: a sandbox has no root and a read-only system.
if [ "${0##*/}" != sudo ]; then
  echo "agent-fix skipped: ${0##*/} $*" >&2
  exit 0
fi
while [ $# -gt 0 ]; do
  case $1 in
    -u | -g) shift 2 ;;
    -*) shift ;;
    *) break ;;
  esac
done
exec env "$@"
