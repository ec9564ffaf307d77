#!/bin/sh
# Fetches one tiny package with one package manager, so that the proxy sees which hosts that takes.
set -e
case "$1" in
npm) npm pack --ignore-scripts --no-update-notifier --fetch-retries=0 is-number@7.0.0 ;;
yarn)
  echo '{"private": true}' >package.json
  npm exec --yes --no-audit --fetch-retries=0 yarn@1.22.22 -- add --ignore-scripts --network-timeout 5000 is-number@7.0.0
  ;;
pip) python3 -m pip download --no-deps --only-binary :all: --retries 0 --disable-pip-version-check six==1.16.0 ;;
go)
  # A fall-back to "direct" would teach the proxy the module's own forge.
  GOPROXY=$(go env GOPROXY | sed 's/[,|]direct//')
  export GOPROXY
  [ "$GOPROXY" != direct ]
  go mod init probe
  go get github.com/google/uuid@v1.6.0
  ;;
cargo)
  cargo init --lib --vcs none --name probe
  echo 'itoa = "=1.0.11"' >>Cargo.toml
  CARGO_NET_RETRY=0 cargo fetch
  ;;
maven) mvn --batch-mode --quiet org.apache.maven.plugins:maven-clean-plugin:2.5:help ;;
*) exit 2 ;;
esac
