import type { DebugProtocol as Dap } from '@vscode/debugprotocol';
import { clip } from '../../../src/domain/text.ts';
import { DapDebuggee, type Dialect } from '../parts/dap/debuggee.ts';
import { CannotDebug, type Debugger } from '../parts/debugger.ts';
import { guestFile } from '../parts/guest.ts';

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

  async prepare({ workspace, step, timeoutMs }) {
    const supply = (mode: string, registries: boolean) =>
      workspace.runStep(
        { ...step, id: undefined, shell: undefined, run: `sh ${guestFile('python', 'supply-debugpy.sh')} ${mode}` },
        { timeoutMs, registries },
      );
    if ((await supply('find', false)).exitCode === 0) return [];
    const { exitCode, output } = await supply('install', true);
    if (exitCode === 0) return [];
    throw new CannotDebug(
      `debugpy is missing and pip could not install it. Add it to the project's test dependencies.\n${clip(output, 600)}`,
    );
  },

  attach: async (connection) => new DapDebuggee(connection, dialect),
};
