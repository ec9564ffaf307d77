#!/bin/bash
# Lints and type-checks the code that the compiler and Biome do not see, most of which runs inside sandboxes.
# Needs shellcheck and python3-venv. A Python file is type-checked if it has annotations, and a JavaScript file if it
# has the line `// @ts-check`.
set -euo pipefail
cd "$(dirname "$0")/.."

tools=.build/lint
rattler=$(grep -o 'py-rattler==[0-9.]*' sandbox/system/2-runtime/install.sh)
[ -d $tools ] || python3 -m venv $tools
$tools/bin/pip install --quiet --disable-pip-version-check mypy==2.5.0 ruff==0.17.8 "$rattler"

# ours PATTERN PATHSPEC...: the project's own files that have a matching line.
ours() { git grep -lzE "$1" -- "${@:2}" ':!test' ':!demo/samples' ':!bench/cases'; }
annotated='def .*\) -> '

# Many are sourced, or source others. `NAME= command "$NAME"` is meant where it stands.
ours . '*.sh' .ci/run | xargs -0 shellcheck --severity warning --exclude SC1007,SC1090,SC2097,SC2098,SC2148
# Some of these run on the job's own Python, however old that is.
ours . '*.py' | xargs -0 $tools/bin/ruff check --no-cache --select E9,F
ours "$annotated" '*.py' | xargs -0 $tools/bin/ruff check --no-cache --select B,E,F,I --line-length 120
# One at a time, as several have the same name.
ours "$annotated" '*.py' | xargs -0 -n 1 $tools/bin/mypy --strict --ignore-missing-imports --cache-dir $tools/mypy
ours '^// @ts-check$' '*.mjs' '*.cjs' |
  xargs -0 npx tsc --ignoreConfig --noEmit --allowJs --strict --skipLibCheck --module nodenext --target es2023 --types node
