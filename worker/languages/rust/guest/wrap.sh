case "${0##*/} $* " in "cargo test "* | "cargo t "* | "cargo "[+-]*" test "*) wrap rust/guest/cargo.cjs "$@" ;; esac
