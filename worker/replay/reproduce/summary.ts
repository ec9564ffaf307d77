import { failuresOf, type TestResult } from '../../../src/domain/check-run.ts';
import type { Reproduction } from '../../../src/domain/reproduction.ts';
import { listSome, oneLine, plural } from '../../../src/domain/text.ts';
import type { Repeats } from './repeats.ts';

export function quoted(command: string): string {
  return `\`${oneLine(command, 120)}\``;
}

export function namesOf(tests: readonly TestResult[]): string[] {
  return [...new Set(tests.map((test) => test.name))];
}

function someOf(tests: readonly TestResult[]): string {
  return listSome(
    namesOf(tests).map((name) => `"${oneLine(name, 120)}"`),
    3,
  );
}

export function summaryOf(outcome: Reproduction['outcome'], tests: readonly TestResult[], repeats: Repeats): string {
  const { runs, red, passAlone } = repeats;
  const [first] = runs;
  if (!first) throw new Error('A summary needs a run');
  const subject = tests.length > 0 ? someOf(tests) : quoted(first.command);
  const total = plural(runs.length, 'run');
  if (outcome === 'not_reproduced') {
    const others = first.exitCode === 0 ? [] : failuresOf(first);
    const aside = others.length > 0 ? ` What fails here did not fail in CI: ${someOf(others)}.` : '';
    return `${subject} passed in ${runs.length} of ${total}.${aside}`;
  }
  const verb = red.every((run) => run.timedOut) ? 'ran out of time' : 'failed';
  const counts = `${subject} ${verb} in ${red.length} of ${total}`;
  const order = passAlone ? ' Run without the other tests, it passes: the failure depends on what runs before it.' : '';
  const { refused } = first.network;
  const network = refused.length > 0 ? ` The sandbox refused access to ${listSome(refused)}.` : '';
  return `${counts}${outcome === 'flaky' ? ', so the failure is flaky' : ''}.${order}${network}`;
}
