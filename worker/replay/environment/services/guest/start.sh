# shellcheck shell=bash
# Goes before each server's script, which is to serve on $PORT with its files in $DATA, and to touch $READY once it
# answers. Its arguments are the server's.
set -eu
mkdir -p "$DATA"
# In a job's container, a service goes by its name.
if [[ $NAME =~ ^[[:alnum:]_.-]+$ ]]; then { echo "127.0.0.1 $NAME" >>/etc/hosts; } 2>/dev/null || true; fi

# Usage: await COMMAND...   Until it succeeds, or the server, which was started last, has ended.
await() {
  until "$@" >/dev/null 2>&1; do
    kill -0 $!
    sleep 0.02
  done
}

listens() { : >"/dev/tcp/127.0.0.1/$PORT"; }

# Usage: initialise CLIENT...   Runs the image's first-start scripts, the SQL through the client.
initialise() {
  while read -r path; do
    [ -n "$path" ] || continue
    find "$path" -maxdepth 1 -type f | sort | while read -r file; do
      case $file in
        *.sh) bash "$file" </dev/null ;;
        *.sql) "$@" <"$file" ;;
        *.sql.gz) gunzip -c "$file" | "$@" ;;
      esac
    done
  done <<<"$INIT_PATHS"
}
