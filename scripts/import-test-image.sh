#!/bin/bash
# Gives an engine a locally made stand-in for Debian's image, on which the base system is built with nothing pulled.
# usage: import-test-image.sh unix://SOCKET
set -euo pipefail
host=${1:?usage: import-test-image.sh unix://SOCKET}
release=$(sed -n "s/^export const DEBIAN_RELEASE = '\(.*\)';/\1/p" "$(dirname "$0")/../sandbox/system/recipe.ts")
# shellcheck disable=SC2016
mirror=${AGENT_FIX_DEBIAN_MIRROR:-$(apt-get indextargets --format '$(REPO_URI)' 'Label: Debian' | sed -n 1p)}

docker --host "$host" image inspect "debian:$release" >/dev/null 2>&1 && exit
mmdebstrap --quiet --variant=apt --dpkgopt=force-unsafe-io "$release" - ${mirror:+"$mirror"} |
  docker --host "$host" import - "debian:$release"
