#!/bin/sh
# Usage: systemctl.sh systemctl|service ARGUMENT...
# Stands for both programs, in a sandbox that has no init system. A server that a step installed has its own script,
# and those that GitHub's image has are started by the worker.
program=$1
shift
action= name=
for word; do
  case $word in
    --now) [ "$action" != enable ] || action=start ;;
    -*) ;;
    start | restart | stop | status | is-active | enable | disable | reload | daemon-reload) action=$word ;;
    *) name=${word%.service} ;;
  esac
done
case $action in
  enable | disable | reload | daemon-reload) exit 0 ;;
  is-active) action=status ;;
  '') echo "agent-fix: the sandbox has no init system for: $program $*" >&2 && exit 1 ;;
esac
if [ -x "/etc/init.d/$name" ]; then exec "/etc/init.d/$name" "$action"; fi
exec "${0%/*}/ask.sh" service "$name" "$action"
