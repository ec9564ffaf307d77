// A thread that pauses the main one at the given time, since a busy thread runs no timer of its own.
const { Session } = require('node:inspector');
const { workerData: at } = require('node:worker_threads');

const STAY_MS = 1000;

setTimeout(
  () => {
    const session = new Session();
    session.connectToMainThread();
    session.post('Debugger.enable');
    session.post('Debugger.pause');
    setTimeout(() => session.disconnect(), STAY_MS);
  },
  Math.max(0, at - Date.now()),
);
