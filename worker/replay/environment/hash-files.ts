import { createHash } from 'node:crypto';
import { CHECKOUT, type Sandbox } from '../../../sandbox/sandbox.ts';
import type { Step } from '../../../src/domain/plan.ts';
import { findFiles } from './find-files.ts';

const TIMEOUT_MS = 2 * 60_000;
/** As the planner leaves a call: with its arguments evaluated. */
const CALL = /hashFiles\(('(?:[^']|'')*'(?:, '(?:[^']|'')*')*)\)/gi;

async function hashFiles(sandbox: Sandbox, folder: string, patterns: string[], signal?: AbortSignal): Promise<string> {
  const files = await findFiles(sandbox, folder, patterns, signal);
  if (files.length === 0) return '';
  const argv = ['xargs', '-0', 'sha256sum', '-z', '--'];
  const { stdout } = await sandbox.run({
    argv,
    stdin: files.join('\0'),
    timeoutMs: TIMEOUT_MS,
    maxOutputBytes: 32 * 2 ** 20,
    signal,
  });
  const digests = stdout.split('\0').map((line) => Buffer.from(line.slice(0, 64), 'hex'));
  return createHash('sha256').update(Buffer.concat(digests)).digest('hex');
}

/** Answers each call of `hashFiles` in a step from the files as they are now, by the call's text. */
export async function hashesFor(step: Step, sandbox: Sandbox, signal?: AbortSignal): Promise<Record<string, string>> {
  const inputs = step.action && 'inputs' in step.action ? step.action.inputs : {};
  const templates = step.hasExpressions ? [step.run, step.cwd, ...Object.values({ ...step.env, ...inputs })] : [];
  const texts = [...templates, step.if, ...(step.within ?? []).map((group) => group.if)];
  const hashes: Record<string, string> = {};
  for (const [call, list = ''] of texts.join('\n').matchAll(CALL)) {
    const patterns = [...list.matchAll(/'((?:[^']|'')*)'/g)].map(([, text = '']) => text.replaceAll("''", "'"));
    hashes[call] ??= await hashFiles(sandbox, step.env.GITHUB_WORKSPACE ?? CHECKOUT, patterns, signal);
  }
  return hashes;
}
