#!/bin/bash
# Runs the demo as a new user would: not root, with an empty cache, and on the newest Node.js. Needs root, a build, and
# the tools that lint-guests.sh installs.
set -euo pipefail
cd "$(dirname "$0")/.."

home=$(mktemp -d)
trap 'rm -rf --one-file-system "$home"' EXIT
CONDA_CHANNEL=${AGENT_FIX_CONDA_CHANNEL:-conda-forge} .build/lint/bin/python sandbox/system/2-runtime/install_node.py "$home/node" '*'
mkdir "$home/agent-fix"
cp --archive app.yml package.json demo dist node_modules sandbox schema scripts src worker "$home/agent-fix"
chown --recursive nobody "$home"

cd "$home/agent-fix"
"$home/node/bin/node" --version
setpriv --reuid nobody --regid nogroup --clear-groups \
  env -u AGENT_FIX_CACHE_DIR -u XDG_CACHE_HOME -u XDG_DATA_HOME HOME="$home" AGENT_FIX_SANDBOX=bubblewrap \
  PATH="$home/node/bin:/usr/local/bin:/usr/bin:/bin" node dist/cli/main.js demo --scripted
