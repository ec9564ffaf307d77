# Keeps the checkout's files in step with the host. The objects and the index live in a store outside the checkout,
# so nothing that is done to the checkout's own .git can lose work; that one only borrows the store's objects.
# The caller sets GIT_DIR to the store and GIT_WORK_TREE to the checkout.
set -eu

# create OBJECT_FORMAT: an empty store, or the present one without its history.
create() {
  rm -rf "$GIT_DIR/objects/pack" "$GIT_WORK_TREE/.git"
  mkdir -p "$GIT_DIR/info"
  git init --quiet --template= --object-format="$1"
  git config core.excludesFile /dev/null
  git config core.attributesFile /dev/null
  git config core.looseCompression 1
  git config uploadpack.allowAnySHA1InWant true
  git config uploadpack.allowFilter true
}

# Python trusts bytecode whose source has the same size and the same time to the second.
remove_bytecode() {
  git -c core.quotePath=false diff-index --name-only "$1" -- '*.py' | while IFS= read -r file; do
    case $file in */*) folder=${file%/*} ;; *) folder=. ;; esac
    name=${file##*/}
    rm -f -- "$folder/__pycache__/${name%.py}".*.pyc
  done
}

# Gives the checkout a .git at commit $1, whatever became of the last one.
attach() {
  [ -d .git/objects ] && git config --file .git/config core.bare >/dev/null 2>&1 || {
    rm -rf .git
    format=$(git rev-parse --show-object-format)
    env -u GIT_DIR -u GIT_WORK_TREE git init --quiet --template= --object-format="$format"
    printf '[user]\n\tname = agent-fix\n\temail = agent-fix@localhost\n' >>.git/config
    # The store is the job's remote. The worker has already done what `git lfs` would fetch.
    printf '[remote "origin"]\n\turl = %s\n\tfetch = +refs/heads/*:refs/remotes/origin/*\n' "$GIT_DIR" >>.git/config
    printf '[alias]\n\tlfs = !echo Only the files under setup.lfs are fetched. Skipped: git lfs\n' >>.git/config
  }
  rm -rf .git/refs .git/logs .git/shallow .git/*HEAD .git/*.lock .git/rebase-*
  mkdir -p .git/refs/heads .git/objects/info .git/info
  echo "$GIT_DIR/objects" >.git/objects/info/alternates
  echo "$1" >.git/HEAD
  cp -p "$GIT_DIR/index" .git/
  sed 's| refs/heads/| refs/remotes/origin/|' "$GIT_DIR/packed-refs" >.git/packed-refs
  cp "$GIT_DIR/info/exclude" .git/info/
  if [ -s "$GIT_DIR/shallow" ]; then cp "$GIT_DIR/shallow" .git/; fi
  if [ -n "$SEEM_SHALLOW" ]; then git rev-list --max-parents=0 "$1" >.git/shallow; fi
}

# checkout TREE COMMIT PARENT, with set-up's own edits as index lines on standard input. Prints the tree checked out.
# Only files that differ are written, so their times tell incremental builds what changed.
checkout() {
  tree=$1
  edits=$(cat)
  rm -f "$GIT_DIR/index.lock"
  if [ -n "$edits" ]; then
    tree=$(
      export GIT_INDEX_FILE="$GIT_DIR/edited-index"
      git read-tree "$1" && printf '%s\n' "$edits" | git update-index --index-info && git write-tree
    )
  fi
  git update-index -q --refresh >/dev/null || true
  remove_bytecode "$tree"
  git read-tree --reset -u "$tree"
  git clean -ffdq
  # A patched tree is committed, as it would be in CI, where checks such as `git diff --exit-code` pass on it.
  head=$2
  git cat-file -e "$head" 2>/dev/null ||
    head=$(git -c user.name=agent-fix -c user.email=agent-fix@localhost commit-tree -p "$3" -m 'Work in progress' "$1")
  attach "$head"
  if [ -n "$edits" ]; then env -u GIT_DIR -u GIT_WORK_TREE git reset --quiet; fi
  echo "$tree"
}

# submodule PATH COMMIT
submodule() {
  mkdir -p -- "$1"
  # Its files are here, so `git submodule update` has nothing to do.
  name=$(git config --file .gitmodules --name-only --fixed-value --get-regexp '\.path$' "$1" || true)
  if [ -n "$name" ]; then git config --file .git/config "${name%.path}.update" none; fi
  GIT_INDEX_FILE="$GIT_DIR/submodule-$(printf %s "$1" | git hash-object --stdin)"
  export GIT_INDEX_FILE
  export GIT_WORK_TREE="$GIT_WORK_TREE/$1"
  cd "$GIT_WORK_TREE"
  git update-index -q --refresh >/dev/null || true
  git read-tree --reset -u "$2"
}

# changes TREE --all|--update: the raw diff from TREE to the files. Status 1 means that some file was unreadable.
changes() {
  git add "$2" --ignore-errors 2>/dev/null || [ $? -eq 1 ]
  exec git diff-index --cached --ignore-submodules "$1"
}

untracked() {
  git ls-files -z --others --exclude-standard --directory
}

# Every untracked path, ignored or not, but for folders that say they are a cache or a virtual environment.
made() {
  git ls-files -z --others --directory --no-empty-directory |
    xargs -0r sh -c 'for path; do [ -e "$path/CACHEDIR.TAG" ] || [ -e "$path/pyvenv.cfg" ] || printf "%s\0" "$path"; done' -
}

# remove, with untracked paths on standard input.
remove() {
  xargs -0r git --literal-pathspecs clean -ffdxq --
}

# empty FOLDER...: leaves the checkout as a new clone, but for Cargo's own cache, and removes the folders.
empty() {
  git ls-files -z --others --directory |
    xargs -0r sh -c 'for path; do [ -e "$path/.rustc_info.json" ] || rm -rf -- "$path" || sudo rm -rf -- "$path"; done' -
  rm -rf .git "$@"
}

# blobs FILE MAX_BYTES, with object ids on standard input.
blobs() {
  mkdir -p "${1%/*}"
  git cat-file --batch-check | while read -r id _ size; do
    if [ "$size" -le "$2" ]; then echo "$id"; fi
  done | git cat-file --batch >"$1"
}

"$@"
