import type { DebugProtocol as Dap } from '@vscode/debugprotocol';
import { NoSuchPackageError } from '../../../sandbox/errors.ts';
import { DapDebuggee, type Dialect } from '../parts/dap/debuggee.ts';
import { CannotDebug, type Debugger } from '../parts/debugger.ts';
import { guestFile } from '../parts/guest.ts';

/** For Python 3.8 and later. */
const DEBUGPY = 'debugpy >=1.8.17,<1.9';
const FILTERS = { failing: ['userUnhandled', 'uncaught'], all: ['raised', 'uncaught'], none: [] };
/** Exceptions by which Python and its test runners steer. */
const CONTROL_FLOW = [
  'SystemExit',
  'GeneratorExit',
  'StopIteration',
  'StopAsyncIteration',
  'CancelledError',
  'Skipped',
  'SkipTest',
  'XFailed',
];

const dialect: Dialect = {
  async begin(client) {
    // Threads then stop and resume together.
    await client.request('setDebuggerProperty', { multiThreadsSingleNotification: true });
    await client.request('attach', {
      justMyCode: true,
      variablePresentation: { special: 'hide', function: 'hide', class: 'hide', protected: 'inline' },
    });
  },
  stopOnExceptions: (client, exceptions) => client.request('setExceptionBreakpoints', { filters: FILTERS[exceptions] }),
  async describeException(client, { threadId }) {
    const { exceptionId, description } = await client.request<Dap.ExceptionInfoResponse>('exceptionInfo', { threadId });
    return `${exceptionId.replace(/\s+\(note: .*/s, '')}: ${description}`;
  },
  ignoredException: new RegExp(`^(\\w+\\.)*(${CONTROL_FLOW.join('|')}):`),
  blockedAfterMs: 700,
  opaqueValue: / object at/,
  isHidden: ({ name }) => /^(@py|len\(\)$|__\w+__$)/.test(name),
  evaluationContext: 'watch',
  isRefusal: () => true,
};

export const debugpy: Debugger = {
  name: 'python',
  sourceFiles: /\.py$/,
  commands: /\b(python[\d.]*|pytest|tox|nox|poetry|uv|hatch|pdm)(\s|$)/,

  async prepare({ workspace: { sandbox } }) {
    // Its sources run on any Python that it supports. Only its speed-ups are built for one.
    const request = { specs: [DEBUGPY], withoutDependencies: true };
    const { prefix } = await sandbox.provide(request).catch((error) => {
      throw error instanceof NoSuchPackageError
        ? new CannotDebug(`debugpy could not be fetched: ${error.message}`)
        : error;
    });
    await sandbox.writeFile(guestFile('python', 'debugpy-prefix'), prefix);
    return [];
  },

  attach: async (connection) => new DapDebuggee(connection, dialect),
};
