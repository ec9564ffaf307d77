case "${0##*/} $* " in "bun test "* | "deno test "*) wrap javascript/guest/runners/junit.cjs "$@" ;; esac
