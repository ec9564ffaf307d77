import { DapDebuggee, type Dialect } from '../dap/debuggee.ts';
import { CannotDebug, type Debugger } from '../debugger.ts';

/** Every failed assertion, of whichever library, ends here. Delve stops at an unrecovered panic by itself. */
const TEST_FAILURE = 'testing.(*common).Fail';
const FUNCTIONS = { failing: [TEST_FAILURE], all: [TEST_FAILURE, 'runtime.gopanic'], none: [] };

const dialect: Dialect = {
  begin(client, { announcement: { argv, cwd } }) {
    const [program, ...args] = argv;
    return client.request('launch', {
      mode: 'exec',
      program,
      args,
      cwd,
      hideSystemGoroutines: true,
      stackTraceDepth: 200,
    });
  },
  stopOnExceptions: (client, exceptions) =>
    client.request('setFunctionBreakpoints', { breakpoints: FUNCTIONS[exceptions].map((name) => ({ name })) }),
  describeException: async (_client, { reason, description, text }) =>
    reason === 'function breakpoint' ? 'a failed check or a panic' : [description, text].filter(Boolean).join(': '),
  opaqueValue: /^\[\]\S+ len: \d+, cap: \d+, \[\*?\(/,
  hiddenName: /^~r\d+$/,
  evaluationContext: 'repl',
  // Each package's tests are a program of their own, which lacks most of the project's files.
  isRefusal: (message) => !message.includes('could not find file'),
};

export const delve: Debugger = {
  name: 'delve',
  sourceFiles: /\.go$/,
  commands: /\b(go (test|run)|gotestsum)\b/,

  async prepare({ workspace: { sandbox, env }, timeoutMs }) {
    if ((await sandbox.run({ argv: ['dlv', 'version'], env, timeoutMs })).exitCode === 0) return [];
    throw new CannotDebug(
      "Go's debugger, Delve, is missing. Put `dlv` on the worker's PATH or in the sandbox's image.",
    );
  },

  attach: async (connection) => new DapDebuggee(connection, dialect),
};
