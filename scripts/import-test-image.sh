#!/bin/bash
# Makes the image agent-fix-test from this Debian machine's own files, so that nothing has to be pulled.
# usage: import-test-image.sh unix://SOCKET
set -euo pipefail
host=${1:?usage: import-test-image.sh unix://SOCKET}
packages='base-files bash coreutils dash diffutils findutils gdb git grep gzip libc-bin mawk procps python3 python3-debugpy
  python3-venv ripgrep sed tar util-linux curl gcc libc6-dev make'
node=$(readlink -f "$(command -v node)")
extra=$(mktemp -d)
trap 'rm -rf "$extra"' EXIT

mkdir -p "$extra"/{usr/local/bin,usr/local/lib/node_modules,usr/bin,var/tmp,tmp}
chmod 755 "$extra"
chmod 1777 "$extra/tmp" "$extra/var/tmp"
cp "$node" "$extra/usr/local/bin/node"
cp -r "$(dirname "$(readlink -f "$(command -v npm)")")/.." "$extra/usr/local/lib/node_modules/npm"
ln -s ../lib/node_modules/npm/bin/npm-cli.js "$extra/usr/local/bin/npm"
ln -s mawk "$extra/usr/bin/awk"
ln -s gcc "$extra/usr/bin/cc"
for folder in bin sbin lib lib64; do ln -s "usr/$folder" "$extra/$folder"; done

files() {
  # shellcheck disable=SC2086
  apt-cache depends --recurse --installed --important $packages | grep '^[a-z]' | sort -u |
    { xargs dpkg-query --listfiles 2>/dev/null || true; }
  # Node.js may be no package, and gdb names one of its libraries through a virtual one.
  { ldd "$node" && ldd /usr/bin/gdb; } | grep -o '/[^ ]*' | xargs -I{} sh -c 'echo {}; readlink -f {}'
  find /usr/lib/python3* -name '*.pyc'
}

# The engine refuses an archive that names a path twice.
files | sed -E 's#^/(bin|sbin|lib|lib64)/#/usr/\1/#' | grep -E '^/(usr|etc)/' |
  grep -Ev '^/usr/(share/(doc|man|locale|info)/|local|bin$|bin/awk$)' | sort -u | cut -c2- >"$extra/.files"
tar -c --ignore-failed-read --warning=none -C "$extra" bin sbin lib lib64 tmp usr var -C / --no-recursion -T "$extra/.files" |
  docker --host "$host" import - agent-fix-test
