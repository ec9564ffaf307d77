#!/bin/sh
# Usage: with-flags.sh FLAGS COMMAND...
# Runs the command so that it builds its C and C++ anew with these flags, which are separated by plus signs.
flags=$(echo "$1" | tr + ' ')
shift
compilers=$(mktemp -d)
for name in cc gcc clang c++ g++ clang++; do
  compiler=$(command -v "$name") || continue
  printf '#!/bin/sh\nexec %s "$@" %s\n' "$compiler" "$flags" >"$compilers/$name"
  chmod +x "$compilers/$name"
done
find /workspace -name .git -prune -o -type f \( -name '*.c' -o -name '*.cc' -o -name '*.cpp' -o -name '*.cxx' \) \
  ! -path '*/CMakeFiles/*' -exec touch {} +
# A configured CMake tree knows its compiler by path, so it takes the flags as settings.
find /workspace -maxdepth 3 -name CMakeCache.txt | while read -r cache; do
  cmake "-DCMAKE_C_FLAGS=$flags" "-DCMAKE_CXX_FLAGS=$flags" "${cache%/*}" && cmake --build "${cache%/*}" --parallel 4
done >/dev/null 2>&1
PATH="$compilers:$PATH" exec "$@"
