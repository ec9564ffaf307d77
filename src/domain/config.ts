import { z } from 'zod';

const commands = z.union([z.string(), z.array(z.string())]);
const scalars = z.record(z.string(), z.union([z.string(), z.number(), z.boolean()]).transform(String));

export const limitsSchema = z.strictObject({
  steps: z.int().positive().describe('Model calls in one run'),
  tokens: z.int().positive().describe('Input and output tokens in one run'),
  dollars: z.number().positive().describe('Model spending in one run'),
  minutes: z.number().positive().describe('The length of one run'),
  commandSeconds: z.number().positive().describe("One run of the project's check"),
  attempts: z.int().positive().describe('Attempts in one run, which share its budget'),
  patchLines: z.int().positive().describe('Added and removed lines in a patch, lockfiles aside'),
});
export type Limits = z.infer<typeof limitsSchema>;

export const DEFAULT_LIMITS: Limits = {
  steps: 80,
  tokens: 3_000_000,
  dollars: 5,
  minutes: 60,
  commandSeconds: 600,
  attempts: 3,
  patchLines: 1000,
};

/** `.github/agent-fix.yml`. */
export const configSchema = z.strictObject({
  version: z.literal(1).default(1).describe('The format of this file'),
  triggers: z
    .strictObject({
      issues: z.boolean().default(true).describe('Start on the agent-fix label'),
      actions: z.boolean().default(true).describe('Start on a failed GitHub Actions run'),
      otherCi: z.boolean().default(true).describe("Start on another CI system's failed check or status"),
    })
    .prefault({}),
  dryRun: z.boolean().default(false).describe('Only comment; never push or open a pull request'),
  setup: z
    .strictObject({
      install: commands.optional().describe('Replaces the install steps'),
      build: commands.optional().describe('Replaces the build steps'),
      test: commands.optional().describe('Replaces the check steps'),
      steps: z
        .record(z.string(), z.union([z.string(), z.literal(false)]))
        .default({})
        .describe("Replaces a workflow step's script, by the step's name or id; false skips the step"),
      packages: z
        .array(z.string().regex(/^[a-z0-9][a-z0-9+.-]+$/, 'Give the name of a Debian package'))
        .default([])
        .describe('Debian packages to install before the first step'),
      beforeInstall: commands.optional().describe('Runs before the install steps'),
      afterInstall: commands.optional().describe('Runs before the first build or check step'),
      env: scalars.default({}).describe('Variables for every step'),
      toolchains: scalars.default({}).describe('Versions, such as node: "22"'),
      services: z.array(z.string()).default([]).describe('Services to start, such as redis or postgres'),
      lfs: z.array(z.string()).default([]).describe('Globs of the Git LFS files that the tests need'),
    })
    .prefault({}),
  limits: limitsSchema.partial().default({}).describe("These can only tighten the operator's limits"),
  protectedPaths: z.array(z.string()).default([]).describe('Globs that no patch may touch'),
  agent: z
    .strictObject({
      debugger: z
        .union([z.enum(['always', 'never']), z.int().positive()])
        .default(1)
        .describe('When the debugger is offered: always, never, or after this many failed edits'),
      evidence: z.boolean().default(true).describe('Gather runtime evidence before the first model call'),
      setup: z.boolean().default(true).describe('Let the model repair the environment of a job that does not replay'),
      challenger: z.boolean().default(true).describe('Have a second model call write further tests'),
      research: z
        .enum(['auto', 'always', 'never'])
        .default('auto')
        .describe('Research before patching; auto does so after a failed attempt'),
      choose: z
        .enum(['first', 'smallest'])
        .default('first')
        .describe('Stop at the first proven patch, or finish all attempts and take the smallest'),
    })
    .prefault({}),
  pullRequests: z
    .strictObject({
      maxOpen: z.int().nonnegative().default(5).describe('Open pull requests at a time'),
      followUps: z.int().nonnegative().default(2).describe('Further tries when CI fails on our own pull request'),
      apply: z
        .enum(['on-request', 'verified'])
        .default('on-request')
        .describe('When a fix goes straight onto the red branch: when a maintainer asks, or whenever it is verified'),
      signOff: z.boolean().default(false).describe("Add a Signed-off-by trailer in the App's name"),
    })
    .prefault({}),
});
export type Config = z.infer<typeof configSchema>;

export const DEFAULT_CONFIG: Config = configSchema.parse({});

export function tightenLimits(operator: Limits, wanted: Partial<Limits>): Limits {
  const limits = { ...operator };
  for (const name of limitsSchema.keyof().options) limits[name] = Math.min(limits[name], wanted[name] ?? Infinity);
  return limits;
}
