import { createHash } from 'node:crypto';
import type { FailureKind } from '../../../src/domain/triage.ts';
import { ALARMING } from './signals.ts';
import type { WeighedLine } from './weigh.ts';

/** Leaves out what differs between machines and runs: folders, numbers, ids and spacing. */
export function stable(text: string): string {
  return text
    .replace('##[error]', '')
    .split(/\s+/)
    .map((word) => word.slice(Math.max(word.lastIndexOf('/'), word.lastIndexOf('\\')) + 1))
    .join(' ')
    .replace(/\b(?:0x)?[\da-f]{7,}\b|\b\d[\d.]*(?:m?s)?|(?<=[a-z])\d+\.[\d.]+/g, '')
    .replace(/[^\p{L}\p{N}]+/gu, ' ')
    .trim();
}

/** The failed tests where there are any, since runtimes word one failure differently; else the weightiest messages. */
function identity(kind: FailureKind, tests: string[], lines: WeighedLine[]): string[] {
  if (tests.length > 0) return tests.map((name) => name.replaceAll('\\', '/'));
  const inside = lines.filter(({ inFailedStep, text }) => inFailedStep && text !== '');
  const telling = inside.filter(
    ({ signal }) => signal && signal.weight >= ALARMING && [kind, 'unknown'].includes(signal.kind),
  );
  return (telling.length > 0 ? telling : inside.slice(-10)).map(({ text }) => stable(text));
}

export function signatureOf(kind: FailureKind, tests: string[], lines: WeighedLine[]): string {
  const parts = [...new Set(identity(kind, tests, lines))].sort();
  return createHash('sha256')
    .update([kind, ...parts].join('\n'))
    .digest('hex')
    .slice(0, 16);
}
