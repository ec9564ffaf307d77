# shellcheck shell=bash
options=()
for option; do [[ $option =~ ^--(bind_ip_all|auth)$ ]] || options+=("$option"); done
[[ " $* " == *" --port"* ]] || options+=(--port "$PORT")
first=
[ -e "$DATA/WiredTiger" ] || first=yes
mongod --dbpath "$DATA" --wiredTigerCacheSizeGB 0.25 --nounixsocket --quiet "${options[@]}" &
await listens

# Clients then sign in as this user. conda-forge has no shell for MongoDB, so the command is sent as one OP_MSG.
if [ -n "$first" ] && [ -n "${MONGO_INITDB_ROOT_USERNAME-}" ]; then
  "$NODE" - <<'SCRIPT'
const int = (value) => Buffer.from(Int32Array.of(value).buffer);
const sized = (...parts) => Buffer.concat([int(Buffer.concat(parts).length + 4), ...parts]);
const field = ([name, value]) =>
  typeof value === 'string'
    ? [Buffer.from(`\x02${name}\0`), int(Buffer.byteLength(value) + 1), Buffer.from(`${value}\0`)]
    : [Buffer.from(`\x04${name}\0`), document(value)];
const document = (fields) => sized(...Object.entries(fields).flatMap(field), Buffer.of(0));
const { MONGO_INITDB_ROOT_USERNAME: createUser, MONGO_INITDB_ROOT_PASSWORD: pwd = '', PORT } = process.env;
const OP_MSG = 2013;
const command = document({ createUser, pwd, roles: ['root'], $db: 'admin' });
const socket = require('node:net').connect(Number(PORT), '127.0.0.1');
socket.write(sized(int(1), int(0), int(OP_MSG), int(0), Buffer.of(0), command));
socket.once('data', (reply) => {
  if (reply.includes('errmsg')) console.error(reply.toString('latin1').replace(/[^ -~]+/g, ' '));
  process.exit(reply.includes('errmsg') ? 1 : 0);
});
SCRIPT
fi
touch "$READY"
wait
