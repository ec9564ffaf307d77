// @ts-check
// Preloaded into a job's Node, however old. Recent releases of Corepack use a proxy only under NODE_USE_ENV_PROXY, but
// set for the whole job, that variable would change how the code under test makes requests, and what it prints.
// biome-ignore lint/style/useNodejsImportProtocol: Node 12 and older do not know the prefix.
const fs = require('fs');

const script = process.argv[1];
if (process.env.NODE_USE_ENV_PROXY === '1' && process.env.AGENT_FIX_COREPACK) {
  delete process.env.NODE_USE_ENV_PROXY;
  delete process.env.AGENT_FIX_COREPACK;
} else if ('execve' in process && typeof process.execve === 'function' && script && isCorepack(script)) {
  const argv = [process.execPath, '--disable-warning=UNDICI-EHPA'].concat(process.execArgv, process.argv.slice(1));
  process.execve(
    process.execPath,
    argv,
    Object.assign({}, process.env, { NODE_USE_ENV_PROXY: '1', AGENT_FIX_COREPACK: '1' }),
  );
}

/** @param {string} file */
function isCorepack(file) {
  return fs.existsSync(file) && /\/corepack\/dist\/\w+\.js$/.test(fs.realpathSync(file));
}
