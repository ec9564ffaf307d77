# Builds the interceptor, and makes C and C++ sources look new if anything was built without debug information.
set -e
guest="${0%/*}"
gdb --version >/dev/null
[ -e "$guest/intercept.so" ] || cc -shared -fPIC -o "$guest/intercept.so" "$guest/intercept.c"

files() {
  find . \( -name .git -o -name node_modules -o -name target -o -name 'CompilerId*' \) -prune -o -type f "$@"
}
is_plain='for file; do readelf -S "$file" 2>/dev/null | awk "/\.text/ {code=1} /debug_info/ {info=1} END {exit !code || info}" && echo "$file"; done'
if [ -n "$(files \( -name '*.o' -o -perm -u+x \) ! -name '*.bin' -exec sh -c "$is_plain" sh {} + | head -1)" ]; then
  files -regextype posix-extended -regex '.*\.(c|cc|cpp|cxx)' -exec touch {} +
fi
