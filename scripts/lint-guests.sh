#!/bin/bash
# Lints and type-checks the code that the compiler and Biome do not see, most of which runs inside sandboxes.
# Needs shellcheck and python3-venv. A JavaScript file is type-checked if it starts with `// @ts-check`.
set -euo pipefail
cd "$(dirname "$0")/.."

tools=.build/lint
rattler=$(grep -o 'py-rattler==[0-9.]*' sandbox/system/2-runtime/install.sh)
[ -d $tools ] || python3 -m venv $tools
$tools/bin/pip install --quiet --disable-pip-version-check mypy==2.5.0 ruff==0.17.8 "$rattler"

ours() { git ls-files -z -- "$@" ':!test' ':!demo/samples' ':!bench/cases'; }

ours '*.sh' .ci/run | xargs -0 shellcheck
ours '*.py' | xargs -0 $tools/bin/ruff check --no-cache --line-length 120
ours 'sandbox/*.py' | xargs -0 $tools/bin/mypy --strict --cache-dir $tools/mypy
git grep -lzx '// @ts-check' -- '*.mjs' '*.cjs' | xargs -0 node_modules/.bin/tsc --ignoreConfig --noEmit --allowJs \
  --strict --skipLibCheck --module nodenext --target es2023 --types node
