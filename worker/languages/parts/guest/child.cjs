const { spawn } = require('node:child_process');
const { constants } = require('node:os');
const { createInterface } = require('node:readline');

/**
 * Runs a program and resolves to its exit status, which also becomes this process's. A stream that has a listener
 * goes to it line by line; any other goes straight through.
 */
function runChild(program, args, { stdout, stderr }) {
  const child = spawn(program, args, { stdio: ['inherit', stdout ? 'pipe' : 'inherit', stderr ? 'pipe' : 'inherit'] });
  if (stdout) createInterface({ input: child.stdout }).on('line', stdout);
  if (stderr) createInterface({ input: child.stderr }).on('line', stderr);
  return new Promise((resolve) => {
    child.on('close', (code, signal) => {
      process.exitCode = code ?? 128 + constants.signals[signal];
      resolve({ code: process.exitCode, signal });
    });
  });
}

module.exports = { runChild };
