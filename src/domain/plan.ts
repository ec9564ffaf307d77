import { z } from 'zod';

const variables = z.record(z.string(), z.string());

/** What a step does when it is not a script. */
const actionSchema = z.discriminatedUnion('kind', [
  z.object({ kind: z.literal('javascript'), main: z.string(), inputs: variables }),
  /** `versions` are those that CI's log or the settings give, and outrank the inputs. */
  z.object({ kind: z.literal('toolchain'), inputs: variables, versions: variables }),
  z.object({ kind: z.literal('upload'), inputs: variables }),
  z.object({ kind: z.literal('download'), inputs: variables }),
  /** A cache by which one job hands files of its checkout to the next. */
  z.object({ kind: z.literal('save'), inputs: variables }),
  z.object({ kind: z.literal('restore'), inputs: variables }),
  z.object({ kind: z.literal('unreplayable'), reason: z.string() }),
]);
export type StepAction = z.infer<typeof actionSchema>;

/** A call of a composite action, whose steps the plan lists in its place. */
const groupSchema = z.object({
  id: z.string(),
  name: z.string(),
  if: z.string().optional(),
  continueOnError: z.boolean().optional(),
});
export type StepGroup = z.infer<typeof groupSchema>;

const stepSchema = z.object({
  name: z.string().optional(),
  /** `install` steps are cached, `build` steps rerun after every patch, and `check` steps pass or fail. */
  phase: z.enum(['install', 'build', 'check']),
  /** The script, or for an action `owner/name@ref`. */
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
  /** Whether `run`, `cwd`, `env` or an action's inputs hold expressions that are filled in at run time. */
  hasExpressions: z.boolean().optional(),
  /** The names in `env` that `GITHUB_ENV` cannot change. The default is all of them. */
  fixedEnv: z.array(z.string()).optional(),
  /** It is done only while `run` is `of`, so a copy of the step with another script is that script. */
  action: z.object({ of: z.string() }).and(actionSchema).optional(),
  /** The other repository's action that the job calls, which this step is or is part of. */
  uses: z.string().optional(),
  /** The other repositories whose files it needs in the sandbox. */
  sources: z.array(z.object({ name: z.string(), commit: z.string() })).optional(),
  /** The composite actions around it, from the outside in. */
  within: z.array(groupSchema).optional(),
  /** The job goes on without it if it is seen to lack a host or a secret. Only other people's actions are. */
  dispensable: z.boolean().optional(),
  /** A build that nobody asked for, put before a given command in case that needs it. */
  guessed: z.boolean().optional(),
  usesSecrets: z.boolean().optional(),
  timeoutMinutes: z.number().optional(),
  failedInCi: z.boolean().optional(),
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
