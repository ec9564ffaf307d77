/**
 * Adds a reporter to the runner's command line, beside the project's own or the default one. Returns a function that
 * hides it again once the runner has read it, since tests that share the process can read it too. In a focused run
 * the whole command line is ours.
 */
function addReporter(option, file) {
  const visible = process.env.AGENT_FIX_FOCUSED ? process.argv.slice(0, 2) : [...process.argv];
  const own = process.argv.some((word) => word.startsWith(option)) ? [] : [`${option}=default`];
  const end = process.argv.includes('--') ? process.argv.indexOf('--') : process.argv.length;
  process.argv.splice(end, 0, ...own, `${option}=${file}`);
  return () => process.argv.splice(0, Infinity, ...visible);
}

module.exports = { addReporter };
