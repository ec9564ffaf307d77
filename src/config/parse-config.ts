import { z } from 'zod';
import { type Config, configSchema } from '../domain/config.ts';
import { UsageError } from '../domain/errors.ts';
import { describeIssues, parseYaml } from './yaml-document.ts';

/** In order of preference. */
export const CONFIG_PATHS = ['.github/agent-fix.yml', '.github/agent-fix.yaml'] as const;
export const MAX_CONFIG_BYTES = 64 * 1024;

/** Throws a `UsageError` that gives the file and line of each mistake. */
export function parseConfig(bytes: Uint8Array | string, fileName: string): Config {
  const document = parseYaml(bytes, fileName, {
    maxBytes: MAX_CONFIG_BYTES,
    keepsSpelling: ([section]) => section === 'setup',
  });
  const result = configSchema.safeParse(withoutEmptySections(document.data ?? {}, configSchema));
  if (result.success) return result.data;
  throw new UsageError(describeIssues(document, fileName, result.error), remedyFor(result.error));
}

/** The JSON Schema with which editors check the file. */
export function configJsonSchema(): object {
  return { title: CONFIG_PATHS[0], ...z.toJSONSchema(configSchema, { io: 'input', target: 'draft-7' }) };
}

function keysOf(schema: unknown): Record<string, unknown> {
  if (schema instanceof z.ZodDefault || schema instanceof z.ZodPrefault) return keysOf(schema.unwrap());
  return schema instanceof z.ZodObject ? schema.shape : {};
}

/** A known key whose entries are all commented out reads as null, and means the default. */
function withoutEmptySections(data: unknown, schema: unknown): unknown {
  if (!data || typeof data !== 'object' || Array.isArray(data)) return data;
  const known = keysOf(schema);
  const entries = Object.entries(data).filter(([key, value]) => value !== null || !Object.hasOwn(known, key));
  return Object.fromEntries(entries.map(([key, value]) => [key, withoutEmptySections(value, known[key])]));
}

function remedyFor(error: z.ZodError): string {
  const unknown = error.issues.find((issue) => issue.code === 'unrecognized_keys');
  if (!unknown) return 'Correct the value, or remove it to use the default. schema/agent-fix.schema.json lists all.';
  const section = unknown.path.reduce<unknown>((schema, key) => keysOf(schema)[String(key)], configSchema);
  return `Remove the key, or use one of: ${Object.keys(keysOf(section)).join(', ')}.`;
}
