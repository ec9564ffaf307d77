# Usage: ECOSYSTEM NAME OLD NEW FOLDER
# Downloads two releases with the project's own package client. Leaves their difference in FOLDER/diff, and in
# FOLDER/imports the names by which code imports the package.
set -eu
ecosystem=$1 name=$2 folder=$5

fetch_npm() {
  npm pack --silent --ignore-scripts "$name@$1" >/dev/null
  tar -xzf ./*.tgz --strip-components=1 --no-same-owner -C "$2"
  chmod -R u+rwX "$2"
  echo "$name"
}

fetch_pypi() {
  case $1 in [0-9]*) wanted="$name==$1" ;; \*) wanted=$name ;; ^* | \~[0-9]*) wanted="$name~=${1#?}" ;; *) wanted=$name$1 ;; esac
  python3 -m pip install --quiet --no-deps --no-compile --target "$2" "$wanted" >&2 ||
    uv pip install --quiet --no-deps --target "$2" "$wanted" >&2
  mv "$2"/*.dist-info/METADATA "$2/README"
  rm -rf "${2:?}"/*.dist-info "${2:?}/bin"
  ls "$2" | sed -n 's/\.py$//; /^README$/d; /^[A-Za-z][A-Za-z0-9_]*$/p'
}

fetch_go() {
  source=$(GOFLAGS= go mod download -json "$name@$1" | sed -n 's/^[[:space:]]*"Dir": "\(.*\)",$/\1/p')
  cp -R "${source:?}/." "$2"
  chmod -R u+w "$2"
  echo "$name"
}

fetch_cargo() {
  mkdir src && touch src/lib.rs
  case $1 in [0-9]*) wanted="=$1" ;; *) wanted=$1 ;; esac
  printf '[package]\nname = "compare"\nversion = "0.0.0"\n[dependencies]\n"%s" = "%s"\n' "$name" "$wanted" >Cargo.toml
  cargo vendor --quiet --respect-source-config >/dev/null
  cp -R "vendor/$name/." "$2"
  echo "$name" | tr - _
}

# A jar holds no source, so its interface is listed: one line for each class and member.
fetch_maven() {
  mvn --batch-mode --quiet dependency:copy "-Dartifact=$name:$1" -DoutputDirectory=. >&2
  jar=$(ls ./*.jar)
  jar tf "$jar" | sed -n '/^META-INF\|\$[0-9]\|-info/d; s/\.class$//p' | tr / . >classes
  xargs javap -protected -classpath "$jar" <classes |
    awk '/^(public|protected).*\{$/ { match($0, /(class|interface) [^ <]+/); owner = substr($0, RSTART, RLENGTH); sub(/.* /, "", owner); print; next }
         /^[^ ]/ { owner = "" } /^ / && owner { sub(/^ +/, ""); print owner ": " $0 }' >"$2/interface.javap"
  sed 's/\.[^.]*$//' classes | sort -u
}

for side in old new; do
  if [ $side = old ]; then version=$3; else version=$4; fi
  mkdir -p "$folder/$side" "$folder/work-$side"
  cd "$folder/work-$side"
  "fetch_$ecosystem" "$version" "$folder/$side" >>"$folder/imports"
done

cd "$folder"
find old new \( -name tests -o -name test -o -name testdata -o -name '*_test.go' -o -name '*.map' -o -name '*.min.js' \) \
  -prune -exec rm -rf {} +
git -c core.quotePath=false diff --no-index --no-prefix --no-renames --no-color -U2 old new | cut -c1-300 | head -c 8000000 >./diff
