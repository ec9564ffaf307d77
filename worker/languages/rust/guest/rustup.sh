#!/bin/bash
# Usage: rustup.sh PROGRAM ARGUMENT...
# Stands for rustup and for its proxies, such as cargo. It chooses a toolchain by rustup's rules, and gets it from the
# worker, since rustup's own server is no package registry.
set -euo pipefail
ask=${0%/*}/../../parts/guest/ask.sh
state=${RUSTUP_HOME:-$HOME/.rustup}
host=$HOSTTYPE-unknown-linux-gnu
program=$1
shift

# Sets `name`, and `file` if a rust-toolchain file gave it.
choose() {
  local folder=$PWD
  name=${RUSTUP_TOOLCHAIN-} file=
  while [ -z "$name" ]; do
    if [ -f "$state/overrides$folder/.name" ]; then
      name=$(<"$state/overrides$folder/.name")
    elif [ -f "$folder/rust-toolchain" ] || [ -f "$folder/rust-toolchain.toml" ]; then
      file=$folder/rust-toolchain
      [ -f "$file" ] || file=$file.toml
      name=$(sed -nE 's/^\s*channel\s*=\s*.([[:alnum:]._-]+).*/\1/p; s/^\s*([[:alnum:]._-]+)\s*$/\1/p' "$file" | head -1)
    fi
    [ -n "$folder" ] || break
    folder=${folder%/*}
  done
  if [ -z "$name" ] && [ -f "$state/default" ]; then name=$(<"$state/default"); fi
  name=${name:-stable}
}

# Sets `home` to that of the toolchain `name`.
install() {
  name=${name%"-$host"}
  home=$state/toolchains/$name-$host
  [ ! -x "$home/bin/rustc" ] || return 0
  local prefix
  prefix=$("$ask" toolchain rust "$name")
  mkdir -p "$state/toolchains"
  ln -sfn "$prefix" "$home"
  if [ -n "$file" ]; then
    for target in $(tr -d '\n' <"$file" | sed -nE 's/.*targets\s*=\s*\[([^]]*)\].*/\1/p' | tr -c '[:alnum:]._-' ' '); do
      add_target "$target" || true
    done
  fi
}

# Usage: add PACKAGE FOLDER
add() {
  [ ! -e "$home/lib/rustlib/$2" ] || return 0
  local prefix
  prefix=$("$ask" toolchain rust-component "$("$home/bin/rustc" --version | cut -d' ' -f2) $1") || return
  ln -s "$prefix/lib/rustlib/$2" "$home/lib/rustlib/$2"
}

add_target() { add "std-$1" "$1"; }

add_component() {
  case $1 in
    rust-src) add src src ;;
    clippy* | rustfmt* | cargo | rustc | rust-std | rust-docs) ;;
    *) "$ask" missing "$1" ;;
  esac
}

run() {
  install
  export RUSTUP_TOOLCHAIN=$name-$host RUSTUP_HOME=$state
  case $name in nightly*) export RUSTC_BOOTSTRAP=1 ;; esac
  if [ "$1" = cargo ] && [ -n "${CRATES_PUBLISHED_BEFORE-}" ] && [[ ! ${2-} =~ ^(fmt|install|version|--version|-V|-vV)?$ ]]; then
    "${0%/*}/lock-by-date.sh" "$home" "$CRATES_PUBLISHED_BEFORE" ||
      echo "warning: the crates of $CRATES_PUBLISHED_BEFORE could not be resolved, so today's are used" >&2
  fi
  if [ -x "$home/bin/$1" ]; then exec "$home/bin/$1" "${@:2}"; fi
  # A proxy would only find itself again.
  if [ "$program" != rustup ]; then echo "error: $1 is not installed for the toolchain $name" >&2 && exit 1; fi
  exec "$@"
}

choose
if [[ ${1-} == +* ]]; then
  name=${1#+} file=
  shift
fi
# pip asks for the version only to name it in its requests, which is no reason to fetch a compiler.
if [ "$program $*" = 'rustc --version' ] && [ ! -e "$state/toolchains/${name%"-$host"}-$host" ]; then
  if tr '\0' '\n' <"/proc/$PPID/cmdline" | grep -qE '(^|/)(pip[0-9.]*|__pip-runner__\.py)$|run_module\("pip"'; then exit 1; fi
fi
if [ "$program" != rustup ]; then run "$program" "$@"; fi
if [ "${1-}" = run ]; then
  shift
  [ "$1" != --install ] || shift
  name=$1 file=
  run "${@:2}"
fi

words=() components=() targets=() options=" $* "
while [ $# -gt 0 ]; do
  case $1 in
    --*=*) set -- "${1%%=*}" "${1#*=}" "${@:2}" && continue ;;
    --toolchain) name=$2 file= && shift ;;
    -c | --component) IFS=, read -ra more <<<"$2" && components+=("${more[@]}") && shift ;;
    -t | --target) IFS=, read -ra more <<<"$2" && targets+=("${more[@]}") && shift ;;
    --profile | --path) shift ;;
    -*) ;;
    *) words+=("$1") ;;
  esac
  shift
done
set -- "${words[@]}"
if [ "${1-}" = toolchain ]; then shift; fi

install_with_parts() {
  install
  for part in "${components[@]}"; do add_component "$part"; done
  # A job often adds targets that its failing step never builds for.
  for part in "${targets[@]}"; do add_target "$part" || "$ask" missing "$part"; done
}

case "${1-} ${2-}" in
  'install '* | 'update '* | 'add '*)
    if [ $# -eq 1 ]; then install_with_parts; fi
    for name in "${@:2}"; do file= && install_with_parts; done
    ;;
  'default '?*) name=$2 file= && install && echo "$name" >"$state/default" ;;
  'override set' | 'override add')
    name=$3 file= && install
    mkdir -p "$state/overrides$PWD" && echo "$name" >"$state/overrides$PWD/.name"
    ;;
  'override unset') rm -f "$state/overrides$PWD/.name" ;;
  'component add') components=("${@:3}") && install_with_parts ;;
  'target add' | 'target install') targets=("${@:3}") && install_with_parts ;;
  'component list') printf "%s-$host (installed)\n" cargo clippy rust-std rustc rustfmt ;;
  'target list') install && for target in "$home"/lib/rustlib/*-*/; do basename "$target"; done ;;
  'list '*) install && ls "$state/toolchains" ;;
  'show home') echo "$state" ;;
  'show '* | 'default ') install && echo "$name-$host (default)" ;;
  'which '*) install && echo "$home/bin/$2" ;;
  'set '* | 'self '* | 'check '* | 'uninstall '* | 'remove '* | *' remove') ;;
  *)
    if [[ $options =~ \ (--version|-V)\  ]]; then exec echo 'rustup 1.28.2 (stand-in)'; fi
    echo "error: the stand-in for rustup does not know: rustup$options" >&2
    exit 1
    ;;
esac
