import path from 'node:path/posix';
import { CHECKOUT } from '../../../../sandbox/sandbox.ts';
import { shellQuote } from '../../../../src/domain/text.ts';
import { evaluate, expand, textOf, type Values } from '../expressions.ts';
import { recordOf } from '../legs.ts';
import { addStep, type StepCall } from '../plan-steps.ts';
import type { WorkflowStep } from '../workflow-files.ts';
import { runnerServiceOf } from './registry.ts';

/** The repository that a checkout step names, unless it is the one under repair or its fork. */
function otherRepository(inputs: Values, scope: Values): string | null {
  const name = textOf(inputs.repository);
  const own = ['github.repository', 'github.event.pull_request.head.repo.full_name'].map((source) =>
    textOf(evaluate(source, scope)),
  );
  return name && !own.some((one) => one.toLowerCase() === name.toLowerCase()) ? name : null;
}

/** The folder of the workspace into which a job first checks out its own repository. */
export function checkoutPathOf(steps: readonly WorkflowStep[], scope: Values): string {
  const checkouts = steps.filter(({ uses }) => uses && runnerServiceOf(uses) === 'checkout');
  const own = checkouts
    .map((step) => recordOf(expand(step.with, scope)))
    .find((inputs) => !otherRepository(inputs, scope));
  const folder = path.relative(CHECKOUT, path.resolve(CHECKOUT, textOf(own?.path)));
  return folder === '' || folder.startsWith('..') ? '.' : folder;
}

export function planCheckout(call: StepCall): undefined {
  const { draft, frame, step, given, logged } = call;
  const other = otherRepository(given, frame.scope);
  const folder = shellQuote(draft.text(given.path, logged?.inputs.path) || '.');
  const isMain = !other && draft.locate(textOf(given.path)) === '.';
  if (isMain && draft.checkoutPath === '.') {
    draft.skip(step.name, 'The commit is already checked out.');
  } else if (isMain) {
    addStep(call, { run: `mkdir -p "$(dirname ${folder})"\nln -sfT ${CHECKOUT} ${folder}` }, 'install');
  } else {
    const ref = shellQuote(draft.text(given.ref, logged?.inputs.ref) || 'HEAD');
    const own = textOf(given.ref) ? `"$(git -C ${CHECKOUT} remote get-url origin)"` : CHECKOUT;
    const from = other ? shellQuote(`https://github.com/${other}`) : own;
    const depth = textOf(given['fetch-depth']) === '0' ? '' : ' --depth=1';
    const commands = [
      `git init -q ${folder}`,
      `cd ${folder}`,
      `git fetch -q${depth} ${from} ${ref}`,
      'git checkout -qf FETCH_HEAD',
    ];
    // `..` leaves the checkout by its real path, not by its link in the workspace.
    if (draft.checkoutPath !== '.') commands.push('[ -e "/$(basename "$PWD")" ] || sudo ln -s "$PWD" /');
    addStep(call, { run: commands.join('\n') }, other ? 'install' : 'build');
  }
}
