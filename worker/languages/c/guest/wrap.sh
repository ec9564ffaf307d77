case ${0##*/} in ctest) wrap c/guest/ctest.cjs "$@" ;; esac
