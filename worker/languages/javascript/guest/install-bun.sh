#!/bin/bash
# Usage: install-bun.sh [TAG]
# Stands for Bun's install script, with the package that its makers publish on npm. A tag is `bun-v1.2.3` or `canary`.
set -euo pipefail
tag=${1:-latest}
# A pinned version is wanted whatever the date.
[[ $tag != bun-v* ]] || unset npm_config_before
npm install --global --prefix "${BUN_INSTALL:-$HOME/.bun}" --no-audit --no-fund "bun@${tag#bun-v}"
