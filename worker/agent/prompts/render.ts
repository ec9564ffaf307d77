import { readFileSync } from 'node:fs';
import Mustache from 'mustache';
import { packageFile } from '../../../src/domain/package-file.ts';

export type PromptValues = Readonly<Record<string, string | number | boolean>>;

function variablesIn(spans: Mustache.TemplateSpans): string[] {
  return spans.flatMap(([kind, name, , , children]) => [
    ...(kind === 'text' || kind === '!' ? [] : [name]),
    ...(Array.isArray(children) ? variablesIn(children) : []),
  ]);
}

/** Fills the Mustache template `worker/agent/prompts/<name>.md`. A variable without a value is an error, not a blank. */
export function renderPrompt(name: string, values: PromptValues = {}): string {
  const template = readFileSync(packageFile(`worker/agent/prompts/${name}.md`), 'utf8');
  const missing = variablesIn(Mustache.parse(template)).find((variable) => !Object.hasOwn(values, variable));
  if (missing !== undefined) throw new Error(`The prompt ${name} needs a value for ${missing}`);
  return Mustache.render(template, values, undefined, { escape: String }).trim();
}
