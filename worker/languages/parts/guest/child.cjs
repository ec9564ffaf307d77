// @ts-check
const { spawn } = require('node:child_process');
const { constants } = require('node:os');
const { createInterface } = require('node:readline');

/**
 * Runs a program and resolves to its exit status, which also becomes this process's. A stream that has a listener
 * goes to it line by line; any other goes straight through.
 * @param {string} program
 * @param {string[]} args
 * @param {{ stdout?: (line: string) => void, stderr?: (line: string) => void }} listeners
 * @returns {Promise<{ code: number, signal: NodeJS.Signals | null }>}
 */
function runChild(program, args, { stdout, stderr }) {
  const child = spawn(program, args, { stdio: ['inherit', stdout ? 'pipe' : 'inherit', stderr ? 'pipe' : 'inherit'] });
  if (stdout && child.stdout) createInterface({ input: child.stdout }).on('line', stdout);
  if (stderr && child.stderr) createInterface({ input: child.stderr }).on('line', stderr);
  return new Promise((resolve) => {
    child.on('close', (code, signal) => {
      const status = signal ? 128 + constants.signals[signal] : (code ?? 1);
      process.exitCode = status;
      resolve({ code: status, signal });
    });
  });
}

module.exports = { runChild };
