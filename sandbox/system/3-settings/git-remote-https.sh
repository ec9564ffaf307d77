#!/bin/sh
# Git's transport for https addresses. Requests for github.com go to the proxy unencrypted, so that the worker can
# answer them itself. Unlike insteadOf, this leaves the address that `git remote` prints as it is.
case $2 in
https://github.com/*) [ -n "$AGENT_FIX_GITHUB_ALLOWED" ] || set -- "$1" "http://${2#https://}" ;;
esac
exec /usr/lib/git-core/git-remote-http "$@"
