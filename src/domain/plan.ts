import { z } from 'zod';

const stepSchema = z.object({
  name: z.string().optional(),
  /** `install` steps are cached, `build` steps rerun after every patch, and `check` steps pass or fail. */
  phase: z.enum(['install', 'build', 'check']),
  run: z.string(),
  /** Relative to the checkout. */
  cwd: z.string(),
  /** Every variable that the step sees, apart from the sandbox's own. */
  env: z.record(z.string(), z.string()),
  /** The command line that runs the script, with `{0}` for its file. The default is `bash -e {0}`. */
  shell: z.string().optional(),
  /** The name under which later steps read this one's outputs. */
  id: z.string().optional(),
  continueOnError: z.boolean().optional(),
  /** The step always has the package registries: it is an install that counts as part of the check. */
  registries: z.boolean().optional(),
  /** A condition that depends on earlier steps, and so is decided at run time. */
  if: z.string().optional(),
  /** Whether `run`, `cwd` or `env` hold expressions that are filled in at run time. */
  hasExpressions: z.boolean().optional(),
  /** The names in `env` that `GITHUB_ENV` cannot change. The default is all of them. */
  fixedEnv: z.array(z.string()).optional(),
});
export type Step = z.infer<typeof stepSchema>;

const serviceSchema = z.object({
  name: z.string(),
  image: z.string(),
  env: z.record(z.string(), z.string()),
  /** The ports on which the job expects it. */
  ports: z.array(z.number().int()),
});
export type Service = z.infer<typeof serviceSchema>;

/** How to install, build and check a project. */
export const planSchema = z.object({
  /** Versions as their source spells them, such as `{ node: '20' }`. */
  toolchains: z.record(z.string(), z.string()),
  steps: z.array(stepSchema),
  skipped: z.array(z.object({ step: z.string(), reason: z.string() })),
  services: z.array(serviceSchema),
  /** Each way in which running this plan differs from CI. */
  differences: z.array(z.string()),
});
export type Plan = z.infer<typeof planSchema>;

/** Where the check comes from: a given command, a workflow's job, or whatever the repository suggests. */
export const checkSourceSchema = z.discriminatedUnion('kind', [
  z.object({ kind: z.literal('command'), command: z.string(), cwd: z.string().optional() }),
  z.object({ kind: z.literal('workflow'), path: z.string(), job: z.string(), event: z.string() }),
  z.object({ kind: z.literal('detect'), cwd: z.string().optional() }),
]);
export type CheckSource = z.infer<typeof checkSourceSchema>;
