# Usage: supply.sh find|install
# Puts debugpy into lib/ beside this script, outside the project's environment.
set -e
lib="${0%/*}/lib"
system=/usr/lib/python3/dist-packages
python=python3
[ ! -x .venv/bin/python ] || python="$PWD/.venv/bin/python"
cd "${0%/*}"

if [ "$1" = install ]; then
  version=$("$python" -I -c 'import sys; print("%d.%d" % sys.version_info[:2])')
  options="--quiet --disable-pip-version-check --no-deps --only-binary :all: --python-version $version --target $lib"
  # A virtual environment may have no pip of its own.
  for installer in "$python" $(which -a python3); do
    if "$installer" -I -m pip --version >/dev/null 2>&1; then exec "$installer" -I -m pip install $options debugpy; fi
  done
  echo 'No Python here has pip.'
  exit 1
fi

[ ! -e "$lib/debugpy" ] || exit 0
"$python" -c 'import importlib.util as u, sys; sys.exit(not u.find_spec("debugpy"))' && exit 0
# The system's copy knows no Python newer than the system's.
[ -d "$system/debugpy" ]
newest=$(/usr/bin/python3 -c 'import sys; print(sys.version_info[1])')
"$python" -c "import sys; sys.exit(not 8 <= sys.version_info[1] <= $newest)"
mkdir -p "$lib"
for part in "$system"/debugpy "$system"/*pydev* "$system"/bytecode; do
  [ ! -e "$part" ] || ln -s "$part" "$lib/"
done
