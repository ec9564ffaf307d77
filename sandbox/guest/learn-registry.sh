#!/bin/bash
# Fetches one tiny package with one package manager, so that the proxy sees which hosts that takes.
# Ends with status 3 if the store does not have the package manager yet.
set -e

# Puts on PATH the newest toolchain in the store that has a program. Any release knows its registry.
use() {
  local found
  found=$(compgen -G "/.agent-fix/store/root/opt/toolchains/*/bin/$1" | sort --version-sort | tail -n 1)
  [ -n "$found" ] || exit 3
  found=${found#/.agent-fix/store/root}
  while IFS= read -r -d '' setting; do
    [[ $setting == PATH=* ]] || export "${setting?}"
  done < <(bash /.agent-fix/guest/place-prefix.sh "${found%/bin/*}")
  PATH=${found%/*}:$PATH
}

case "$1" in
apt)
  apt-get update --print-uris | grep -o "[^']*/InRelease" | while read -r address; do
    curl --fail --silent --location --head "$address"
  done
  ;;
npm) npm pack --ignore-scripts --no-update-notifier --fetch-retries=0 is-number@7.0.0 ;;
yarn)
  echo '{"private": true}' >package.json
  npm exec --yes --no-audit --fetch-retries=0 yarn@1.22.22 -- add --ignore-scripts --network-timeout 5000 is-number@7.0.0
  ;;
pip) python3 -m pip download --no-deps --only-binary :all: --retries 0 --disable-pip-version-check six==1.16.0 ;;
go)
  use go
  # A fall-back to "direct" would teach the proxy the module's own forge.
  GOPROXY=$(go env GOPROXY | sed 's/[,|]direct//')
  export GOPROXY
  [ "$GOPROXY" != direct ]
  go mod init probe
  go get github.com/google/uuid@v1.6.0
  ;;
cargo)
  use cargo
  cargo init --lib --vcs none --name probe
  echo 'itoa = "=1.0.11"' >>Cargo.toml
  CARGO_NET_RETRY=0 CARGO_REGISTRIES_CRATES_IO_PROTOCOL=sparse cargo fetch
  ;;
maven)
  use mvn
  use java
  mvn --batch-mode --quiet org.apache.maven.plugins:maven-clean-plugin:2.5:help
  ;;
gradle)
  use gradle
  use java
  echo "plugins { id 'io.spring.dependency-management' version '1.1.6' apply false }" >build.gradle
  touch settings.gradle
  gradle --no-daemon --quiet help
  ;;
gem)
  use gem
  gem fetch rake --version 13.0.6
  ;;
nuget)
  use dotnet
  dotnet new classlib --no-restore --name probe --output .
  dotnet add package Newtonsoft.Json --version 13.0.3
  ;;
*) exit 2 ;;
esac
