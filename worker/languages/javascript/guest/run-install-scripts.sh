# Runs the install scripts that package manager $1 skipped, one package at a time, and prints the names of those that
# fail. A failure of the project's own scripts is this script's failure.
scripted() {
  npm query ':attr(scripts, [preinstall]), :attr(scripts, [install]), :attr(scripts, [postinstall])' 2>/dev/null |
    node -p 'JSON.parse(fs.readFileSync(0)).filter((one) => one.location.includes("node_modules")).map((one) => one.name).join("\n")'
}

[ "$1" = pnpm ] && rebuild='pnpm rebuild' || rebuild='npm rebuild'
for name in $(scripted | sort -u); do
  $rebuild "$name" >&2 || echo "$name"
done
for script in preinstall install postinstall prepare; do
  npm run --if-present --ignore-scripts "$script" >&2 || exit
done
