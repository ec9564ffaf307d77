import net from 'node:net';

const LOOPBACK = /^(localhost|127(\.\d+){3}|::1)$/;
const connect = net.Socket.prototype.connect;
let installsAllowed = false;

/** Lets this test file's sandboxes reach package registries, whose proxy connects from this process. */
export function allowPackageInstalls() {
  installsAllowed = true;
}

function hostOf(args) {
  const [first, second] = Array.isArray(args[0]) ? args[0] : args;
  if (typeof first === 'object') return first.path ? undefined : first.host;
  return typeof second === 'string' ? second : undefined;
}

net.Socket.prototype.connect = function connectToLoopbackOnly(...args) {
  const host = hostOf(args);
  if (host === undefined || LOOPBACK.test(host) || installsAllowed) return connect.apply(this, args);
  process.nextTick(() => this.destroy(new Error(`Tests may only reach loopback, not ${host}`)));
  return this;
};
