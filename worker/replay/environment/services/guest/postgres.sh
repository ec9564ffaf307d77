# shellcheck shell=bash
export POSTGRES_USER=${POSTGRES_USER:-postgres}
export POSTGRES_DB=${POSTGRES_DB:-$POSTGRES_USER} PGHOST=127.0.0.1 PGPORT=$PORT PGUSER=$POSTGRES_USER
first=
if [ ! -e "$DATA/PG_VERSION" ]; then
  first=yes
  eval "initdb --pgdata \"\$DATA\" --username \"\$PGUSER\" --auth trust --encoding UTF8 -N ${POSTGRES_INITDB_ARGS-}" >/dev/null
fi
rm -f "$DATA/postmaster.pid"
chmod 700 "$DATA"
sockets=/tmp
if [ -n "${IS_SYSTEM-}" ]; then
  id postgres >/dev/null 2>&1 || sudo sh -c "echo 'postgres:x:999:999::/tmp:/bin/bash' >>/etc/passwd"
  if sudo mkdir -p /var/run/postgresql; then sockets=/tmp,/var/run/postgresql; fi
fi
postgres -c fsync=off -c dynamic_shared_memory_type=mmap "$@" -D "$DATA" -p "$PORT" -k "$sockets" &
await pg_isready --dbname postgres
if [ -n "$first" ]; then
  [ "$POSTGRES_DB" = postgres ] || createdb "$POSTGRES_DB"
  # A job gives `runner` its role by itself. Ours would have none.
  [[ $(id -un) =~ ^(runner|"$PGUSER")$ ]] || createuser --superuser "$(id -un)"
  initialise psql --quiet --set ON_ERROR_STOP=1 --dbname "$POSTGRES_DB"
fi
touch "$READY"
wait
