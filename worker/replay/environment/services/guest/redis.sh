# shellcheck shell=bash
redis-server --save '' --loglevel warning ${REDIS_PASSWORD:+--requirepass "$REDIS_PASSWORD"} "$@" \
  --dir "$DATA" --port "$PORT" --bind 127.0.0.1 -::1 &
await listens
touch "$READY"
wait
