import type { Plan, Step } from '../../../src/domain/plan.ts';
import { oneLine } from '../../../src/domain/text.ts';
import { splitCommands } from '../../code/shell/commands.ts';
import type { ActionCall } from './actions/action.ts';
import { standInFor } from './actions/registry.ts';
import { condition, expand, mapValues, splitTemplate, textOf, Unknown, type Values } from './expressions.ts';
import { writesTo } from './static-writes.ts';
import { actionOf, withTexts } from './step-state.ts';

/** Commands that choose a toolchain, as a set-up action would. */
const SELECTORS = {
  rust: /^rustup (?:default|override set) ["']?(\w[\w.-]*)/,
  python: /^(?:uv python (?:install|pin)|pyenv (?:global|local)) ["']?(\d[\w.]*)/,
  node: /^nvm (?:install|use) ["']?v?(\d[\d.]*)/,
};

/** What the steps so far can be expected to have handed on. Null stands for a value that only running them tells. */
interface Forecast {
  env: Record<string, string | null>;
  steps: Values;
}

function fill(text: string, scope: Values): string {
  const filled = splitTemplate(text).map((part, index) => {
    const value = index % 2 ? expand(`\${{${part}}}`, scope) : part;
    return value instanceof Unknown ? `\${{ ${value.source} }}` : textOf(value);
  });
  return filled.join('');
}

function scopeFor(step: Step, { env, steps }: Forecast): Values {
  const written = Object.entries(env).map(([name, value]) => [name, value ?? new Unknown(`env.${name}`)]);
  const given = Object.entries(step.env).filter(([, value]) => !value.includes('${{'));
  return {
    env: Object.fromEntries([...given, ...written]),
    steps: new Unknown('steps', { members: steps }),
    job: { status: 'success' },
    'success()': true,
    'failure()': false,
  };
}

function noteWrites(forecast: Forecast, step: Step, surelyRuns: boolean): void {
  const { certain, uncertain } = writesTo('GITHUB_ENV', step.run, step.env);
  Object.assign(
    forecast.env,
    mapValues(certain, (value) => (surelyRuns ? value : null)),
  );
  for (const name of uncertain) forecast.env[name] = null;
  const members = surelyRuns ? writesTo('GITHUB_OUTPUT', step.run, step.env).certain : {};
  const ended: Values = surelyRuns && !step.continueOnError ? { outcome: 'success', conclusion: 'success' } : {};
  const outputs = new Unknown(`steps.${step.id}.outputs`, { members });
  if (step.id) forecast.steps[step.id] = new Unknown(`steps.${step.id}`, { members: { outputs, ...ended } });
}

async function toolchainsOf(step: Step, forecast: Forecast, readFile: ActionCall['readFile']): Promise<string[][]> {
  const action = actionOf(step);
  if (action?.kind !== 'toolchain') {
    return splitCommands(step.run).flatMap(({ bare }) =>
      Object.entries(SELECTORS).map(([tool, pattern]) => [tool, pattern.exec(bare)?.[1] ?? '']),
    );
  }
  const { toolchains = {}, env } = await standInFor(step.run, action.inputs, readFile);
  Object.assign(forecast.env, env);
  return Object.entries(toolchains).map(([tool, versions = '']) => [tool, versions.trim().replace(/.*\n\s*/s, '')]);
}

/**
 * A plan as it can be expected to go when every step passes, for people to read and for naming its toolchains.
 * It reads plain writes to `GITHUB_ENV` and `GITHUB_OUTPUT` from the scripts. A replay relies on none of this.
 */
export async function previewOf(plan: Plan, readFile: ActionCall['readFile']): Promise<Plan> {
  const preview: Plan = { ...plan, toolchains: { ...plan.toolchains }, steps: [], skipped: [...plan.skipped] };
  const forecast: Forecast = { env: {}, steps: {} };
  for (const planned of plan.steps) {
    const scope = scopeFor(planned, forecast);
    const tests = [...(planned.within ?? []), planned].map((one) => ({
      source: one.if,
      value: condition(one.if, scope),
    }));
    const unmet = tests.find(({ value }) => value === false)?.source;
    const action = actionOf(planned);
    const reason = unmet
      ? `Its condition is false unless an earlier step fails or changes it: ${oneLine(unmet, 200)}`
      : action?.kind === 'unreplayable' && action.reason;
    if (reason) {
      preview.skipped.push({ step: planned.name ?? planned.run, reason });
      if (unmet && planned.id) forecast.steps[planned.id] = { outputs: {}, outcome: 'skipped', conclusion: 'skipped' };
      continue;
    }
    const step = withTexts(planned, (text) => fill(text, scope));
    const handedOn = Object.entries(forecast.env).filter(
      ([name, value]) => value !== null && !step.fixedEnv?.includes(name),
    );
    const shown = { ...step, env: { ...step.env, ...mapValues(Object.fromEntries(handedOn), textOf) } };
    preview.steps.push(shown);
    noteWrites(
      forecast,
      shown,
      tests.every(({ value }) => value === true),
    );
    for (const [tool, version] of await toolchainsOf(shown, forecast, readFile)) {
      if (tool && version && !version.includes('${{')) preview.toolchains[tool] = version;
    }
  }
  return preview;
}
