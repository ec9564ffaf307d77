#!/bin/sh
# Starts or stops a Docker engine for the tests, kept in one folder and away from the machine's network. Needs root.
# usage: private-engine.sh start|stop FOLDER
set -eu
D=${2:?usage: private-engine.sh start|stop FOLDER}

if [ "$1" = stop ]; then
  [ -f "$D/pid" ] || exit 0
  pid=$(cat "$D/pid")
  kill "$pid"
  for _ in $(seq 150); do [ -f "$D/pid" ] || exit 0; sleep 0.2; done
  echo "The engine (process $pid) did not stop." >&2
  exit 1
fi

mkdir -p "$D"
setsid unshare -n dockerd --host "unix://$D/docker.sock" --data-root "$D/data" --exec-root "$D/exec" --pidfile "$D/pid" \
  --bridge=none --iptables=false --ip-forward=false --ip-masq=false --cgroup-parent=agent-fix \
  </dev/null >"$D/log" 2>&1 &
for _ in $(seq 300); do
  docker --host "unix://$D/docker.sock" version >/dev/null 2>&1 && exit 0
  sleep 0.2
done
tail "$D/log" >&2
exit 1
