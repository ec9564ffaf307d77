// @ts-check
// Loaded into every Node.js process and worker thread beneath a hooked step.
const { AGENT_FIX_REPORTS, AGENT_FIX_PROBE, AGENT_FIX_DEBUGGER } = process.env;

if (AGENT_FIX_REPORTS) require('./runners/attach.cjs');
if (AGENT_FIX_PROBE) require('./probes/probe.cjs');
if (AGENT_FIX_DEBUGGER === 'javascript') require('./debug.cjs');
