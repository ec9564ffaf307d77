# Starts PostgreSQL on port $1, reading the variables that the official image reads. The data is in the home folder,
# so what install steps put there is saved with the layer.
set -eu
port=$1
PATH=$PATH:$(printf '%s\n' /usr/lib/postgresql/*/bin /usr/pgsql-*/bin | sort -rV | paste -sd:)
command -v initdb >/dev/null || exit 127
user=${POSTGRES_USER:-postgres}
database=${POSTGRES_DB:-$user}
data=$HOME/.agent-fix/postgres-$port

[ -d "$data" ] || initdb --pgdata "$data" --username "$user" --auth trust --encoding UTF8 --no-sync >/dev/null
rm -f "$data/postmaster.pid"
chmod 700 "$data"
postgres -D "$data" -p "$port" -k /tmp -c fsync=off -c dynamic_shared_memory_type=mmap &
until pg_isready --quiet --host 127.0.0.1 --port "$port"; do
  kill -0 $!
  sleep 0.02
done
# Both exist already on every start but the first.
createdb --host 127.0.0.1 --port "$port" --username "$user" "$database" 2>/dev/null || true
createuser --host 127.0.0.1 --port "$port" --username "$user" --superuser "$(id -un)" 2>/dev/null || true
touch "/tmp/.postgres-ready-$port"
wait
