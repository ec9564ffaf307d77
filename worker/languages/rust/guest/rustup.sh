#!/bin/sh
# Stands in for rustup, whose toolchains are read-only here. Set-up has already chosen one.
case "$1 ${2:-}" in
  'install '* | 'update '* | 'default '?* | 'set '* | 'self '* | 'override '* | *' install' | *' add') echo "agent-fix skipped: rustup $*" >&2 ;;
  *) PATH=$(echo "$PATH" | sed "s|${0%/*}:||g") exec rustup "$@" ;;
esac
