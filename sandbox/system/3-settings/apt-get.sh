#!/bin/sh
# Stands before apt and apt-get. GitHub's image comes with package lists, so jobs install without an update.
case " $* " in
*" install "* | *" build-dep "* | *" satisfy "*)
  ls /var/lib/apt/lists/*_Packages* >/dev/null 2>&1 || /usr/bin/apt-get -qq update
  ;;
esac
exec "/usr/bin/${0##*/}" "$@"
