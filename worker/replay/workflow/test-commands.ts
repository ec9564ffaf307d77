import path from 'node:path/posix';
import type { Plan } from '../../../src/domain/plan.ts';
import { scriptOf, splitCommands } from '../../code/shell/commands.ts';
import { expand, namedCommands } from '../../code/shell/named-commands.ts';
import { actionOf } from './step-state.ts';
import type { WorkflowFiles } from './workflow-files.ts';

const NOT_A_RUN =
  /^(echo|printf|test |cd |ls |mkdir|rm |cp |git |\[|(\S+ -m )?(uv )?(pip|apt)|\S+ (tool )?(i|install|add|get) (?!-))|-DskipTests|-x test\b/;
const STARTS_TESTS =
  /(?<![a-z])((py|c|unit|vi|nex|run|rich)?tests?|jest|mocha|ava|borp|tap|tox|nox|rspec|gotestsum)(?![a-z])|^make\b.* check\b|^(bundle exec |bin\/)?rake( (spec|default)\b|$)|^\S*mvnw? .*\b(verify|install|package)\b|^\S*gradlew? .*\b(build|check)\b/;
/** With no goal, Maven runs the `defaultGoal` of the pom. */
const BARE_MAVEN = /^\S*mvnw?( -\S+)*$/;

async function commandsBehind(script: string, cwd: string, files: WorkflowFiles): Promise<string[]> {
  const [manifest, makefile] = await Promise.all(
    ['package.json', 'Makefile'].map((name) => files.text(path.join(cwd, name))),
  );
  const direct = splitCommands(script);
  const called = await Promise.all(
    direct
      .flatMap((command) => scriptOf(command) ?? [])
      .slice(0, 5)
      .map((name) => files.text(path.join(cwd, name))),
  );
  const named = expand(script, namedCommands(manifest ?? null, makefile ?? null));
  return [script, ...named, ...called].flatMap((text) => splitCommands(text ?? '')).map(({ bare }) => bare);
}

/** Whether a job seems to run tests, itself or through the scripts and targets that it calls. It only ranks jobs. */
export async function runsTests(plan: Plan, files: WorkflowFiles): Promise<boolean> {
  for (const step of plan.steps.filter(({ phase }) => phase !== 'install')) {
    const action = actionOf(step);
    if (step.dispensable && !action) continue;
    const script = action && 'inputs' in action ? (action.inputs.command ?? action.inputs.run ?? '') : step.run;
    const commands = (await commandsBehind(script, step.cwd, files)).filter((bare) => !NOT_A_RUN.test(bare));
    if (commands.some((bare) => STARTS_TESTS.test(bare))) return true;
    const pom = commands.some((bare) => BARE_MAVEN.test(bare)) && (await files.text(path.join(step.cwd, 'pom.xml')));
    if (pom && /<defaultGoal>[^<]*\b(test|package|verify|install)\b/.test(pom)) return true;
  }
  return false;
}
