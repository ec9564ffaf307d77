#!/bin/sh
# Stands in for Corepack, which writes beside Node.js itself. Set-up has already installed the package manager.
case $1 in
  npm | npx | pnpm | yarn) exec "$@" ;;
esac
