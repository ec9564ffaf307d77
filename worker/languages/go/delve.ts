import { clip } from '../../../src/domain/text.ts';
import { DapDebuggee, type Dialect } from '../parts/dap/debuggee.ts';
import { CannotDebug, type Debugger } from '../parts/debugger.ts';
import { guestFile } from '../parts/guest.ts';

/** Every failed assertion, of whichever library, ends here. It calls itself for each parent test, up to the root. */
const TEST_FAILURE = { name: 'testing.(*common).Fail', condition: 'c.parent == nil' };
/** Delve stops at an unrecovered panic by itself. */
const FUNCTIONS = { failing: [TEST_FAILURE], all: [TEST_FAILURE, { name: 'runtime.gopanic' }], none: [] };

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
    client.request('setFunctionBreakpoints', { breakpoints: FUNCTIONS[exceptions] }),
  describeException: async (_client, { reason, description, text }) =>
    reason === 'function breakpoint' ? 'a failed check or a panic' : [description, text].filter(Boolean).join(': '),
  opaqueValue: /^\[\]\S+ len: \d+, cap: \d+, \[\*?\(/,
  isHidden: ({ name, value }) => name.startsWith('~r') || value.startsWith('*testing.'),
  evaluationContext: 'repl',
  // Each package's tests are a program of their own, which lacks most of the project's files.
  isRefusal: (message) => !message.includes('could not find file'),
};

export const delve: Debugger = {
  name: 'go',
  sourceFiles: /\.go$/,
  commands: /\b(go (test|run)|gotestsum)\b/,

  async prepare({ workspace: { sandbox, env }, timeoutMs }) {
    const { exitCode, output } = await sandbox.run({
      argv: [guestFile('parts', 'ask.sh'), 'toolchain', 'dlv', 'latest'],
      env,
      timeoutMs,
    });
    if (exitCode === 0) return [];
    throw new CannotDebug(`Go's debugger, Delve, could not be fetched.\n${clip(output, 600)}`);
  },

  attach: async (connection) => new DapDebuggee(connection, dialect),
};
