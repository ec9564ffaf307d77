import type { Debugger } from '../../parts/debugger.ts';
import { NodeDebuggee } from './debuggee.ts';
import { openInspector } from './inspector.ts';

export const inspector: Debugger = {
  name: 'javascript',
  sourceFiles: /\.([cm]?[jt]s|[jt]sx)$/,
  commands: /(^|[\s/])(node|npm|npx|pnpm|yarn|tsx|ts-node|jest|vitest|mocha|ava)(\s|$)/,
  attach: async (connection) => new NodeDebuggee(connection, await openInspector(connection)),
};
