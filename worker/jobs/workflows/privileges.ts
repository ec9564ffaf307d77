import type { PlacedJob } from './outline.ts';

/** With one of these, a job's own token can change code, publish, or sign in to a cloud. */
const STRONG_PERMISSIONS = ['actions', 'contents', 'deployments', 'id-token', 'packages', 'pages'];
const OWN_TOKEN = /\bsecrets\.GITHUB_TOKEN\b|\bgithub\.token\b/gi;
/** Any other label may be a machine of the owner's, which need not be called `self-hosted`. */
const HOSTED_RUNNER = /^(ubuntu|windows|macos)-|\$\{\{/i;

function textsIn(value: unknown): string[] {
  if (typeof value === 'string') return [value];
  return value && typeof value === 'object' ? Object.values(value).flatMap(textsIn) : [];
}

function expressionsOf({ job, workflow }: PlacedJob): string {
  const texts = textsIn([job, workflow.env]);
  return texts
    .flatMap((text) =>
      text
        .split('${{')
        .slice(1)
        .map((rest) => rest.split('}}')[0]),
    )
    .join('\n');
}

function hasStrongToken({ job, workflow }: PlacedJob): boolean {
  const permissions = job.permissions ?? workflow.permissions;
  if (!permissions || typeof permissions !== 'object') return permissions === 'write-all';
  return Object.entries(permissions).some(([name, level]) => level === 'write' && STRONG_PERMISSIONS.includes(name));
}

/** Whether code that the job runs can reach a secret, or a token that is as good as one. */
export function holdsSecrets(placed: PlacedJob): boolean {
  const named = /(?<![\w.-])secrets(?![\w-])/i.test(expressionsOf(placed).replace(OWN_TOKEN, ''));
  return named || placed.job.secrets === 'inherit' || Boolean(placed.job.environment) || hasStrongToken(placed);
}

/** Such a machine may outlast the job, and reach its owner's network and credentials. */
export function runsOnOwnMachine({ job }: PlacedJob): boolean {
  const isHosted = textsIn(job['runs-on']).every((label) => HOSTED_RUNNER.test(label));
  return !isHosted || textsIn(job.strategy).includes('self-hosted');
}

/** Whether the file shows that the job has no means to change anything outside its own machine. */
function isPowerless(placed: PlacedJob): boolean {
  const { job, workflow } = placed;
  // Without `permissions`, the token's rights are a setting that we cannot read.
  const mayWrite = (job.permissions ?? workflow.permissions) === undefined && expressionsOf(placed).match(OWN_TOKEN);
  const unseen = job.uses !== undefined && !/^[.$]\//.test(job.uses);
  return !(holdsSecrets(placed) || mayWrite || runsOnOwnMachine(placed) || unseen);
}

export function isNamedAsDeployment(name: unknown): boolean {
  return typeof name === 'string' && /^\W*(deploy|release|publish)/i.test(name);
}

/** Whether it may run again unasked. A checkout or an action takes the job's token without naming it, so the name counts too. */
export function isHarmless(placed: PlacedJob): boolean {
  return isPowerless(placed) && ![placed.id, placed.job.name].some(isNamedAsDeployment);
}

/** A job without an `environment` counts only if it both has the means and says so. */
export function deploys(placed: PlacedJob): boolean {
  const { id, job } = placed;
  return Boolean(job.environment) || (!isPowerless(placed) && [id, job.name].some(isNamedAsDeployment));
}
