#!/bin/sh
# Starts or stops a Docker engine for the tests, kept in one folder. Needs root.
# It makes no bridge and no firewall rule: builds use the machine's own network, and sandboxes have none.
# usage: private-engine.sh start|stop FOLDER
set -eu
D=${2:?usage: private-engine.sh start|stop FOLDER}

if [ "$1" = stop ]; then
  if [ -f "$D/pid" ]; then
    kill "$(cat "$D/pid")"
    for _ in $(seq 150); do [ -f "$D/pid" ] || break; sleep 0.2; done
  fi
  if [ -f "$D/pid" ]; then
    echo "The engine (process $(cat "$D/pid")) did not stop." >&2
    exit 1
  fi
  # The engine leaves mounts behind, which would keep its folder from being removed.
  findmnt --raw --noheadings --output TARGET | awk -v inside="$(realpath "$D")/" 'index($0, inside) == 1' |
    sort --reverse | xargs --no-run-if-empty umount
  exit 0
fi

# An engine that is told to have no bridge deletes this one.
if [ -e /sys/class/net/docker0 ]; then
  echo "This machine has a Docker engine already. Name its socket in AGENT_FIX_TEST_DOCKER_HOST." >&2
  exit 1
fi

mkdir -p "$D"
setsid dockerd --host "unix://$D/docker.sock" --data-root "$D/data" --exec-root "$D/exec" --pidfile "$D/pid" \
  --bridge=none --iptables=false --ip-forward=false --ip-masq=false --cgroup-parent=agent-fix \
  </dev/null >"$D/log" 2>&1 &
for _ in $(seq 300); do
  docker --host "unix://$D/docker.sock" version >/dev/null 2>&1 && exit 0
  sleep 0.2
done
tail "$D/log" >&2
exit 1
