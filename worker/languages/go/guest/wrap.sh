case "${0##*/} $* " in "go test "*) wrap go/guest/go.cjs "$@" ;; esac
