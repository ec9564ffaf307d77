# Starts an empty Redis on port $1, with the defaults that tests expect of the official image.
server=$(command -v redis-server || command -v valkey-server) || exit 127
cd "$(mktemp -d)" || exit
exec "$server" --port "$1" --bind 127.0.0.1 -::1 --save '' --loglevel warning
