import { readFile } from 'node:fs/promises';
import { parse } from 'yaml';
import { z } from 'zod';
import { messageOf, UsageError } from '../domain/errors.ts';
import { packageFile } from '../domain/package-file.ts';
import { listSome, plural } from '../domain/text.ts';
import type { GitHubApp } from '../github/app.ts';
import { type DeliveryAttempt, listDeliveryAttempts } from '../github/deliveries.ts';
import { statusOf } from '../github/errors.ts';

// Each check says what it found, or throws what is wrong with the remedy.

interface Grant {
  permissions: Partial<Record<string, string>>;
  events: string[];
}

const DELIVERIES_READ = 30;
const manifestSchema = z.object({
  default_permissions: z.record(z.string(), z.string()),
  default_events: z.array(z.string()),
});

async function lackingIn({ permissions, events }: Grant): Promise<string[]> {
  const needed = manifestSchema.parse(parse(await readFile(packageFile('app.yml'), 'utf8')));
  // Write access to checks brings this event by itself.
  const heard = permissions.checks === 'write' ? [...events, 'check_run'] : events;
  return [
    ...Object.entries(needed.default_permissions)
      .filter(([name, level]) => permissions[name] !== level && permissions[name] !== 'write')
      .map(([name, level]) => `the permission ${name}: ${level}`),
    ...needed.default_events.filter((event) => !heard.includes(event)).map((event) => `the event ${event}`),
  ];
}

export async function checkRegistration({ octokit }: GitHubApp): Promise<string> {
  const { data: app } = await octokit.apps.getAuthenticated().catch((error: unknown) => {
    const refused = statusOf(error) === 401 || statusOf(error) === 404;
    throw refused
      ? new UsageError(
          `GitHub refuses the credentials: ${messageOf(error)}`,
          "Check APP_ID, the private key and this machine's clock.",
        )
      : new UsageError(`GitHub does not answer: ${messageOf(error)}`, 'Check GITHUB_API_URL and HTTPS_PROXY.');
  });
  const lacking = await lackingIn(app ?? { permissions: {}, events: [] });
  if (lacking.length === 0) return `${app?.slug} has the permissions and events that it needs`;
  throw new UsageError(
    `The App lacks ${lacking.join(', ')}.`,
    'Add them under "Permissions & events" in its settings.',
  );
}

/** An installation keeps its old permissions until its owner accepts the new ones. */
export async function checkInstallations({ octokit }: GitHubApp): Promise<string> {
  const installations = await octokit.paginate(octokit.apps.listInstallations, { per_page: 100 });
  if (installations.length === 0)
    throw new UsageError('The App is installed nowhere.', 'Install it from its page on GitHub.');
  const faults: string[] = [];
  for (const installation of installations) {
    const lacking = await lackingIn(installation);
    if (installation.suspended_at) faults.push(`${installation.html_url} is suspended`);
    else if (lacking.length > 0) faults.push(`${installation.html_url} lacks ${lacking.join(' and ')}`);
  }
  if (faults.length === 0) return plural(installations.length, 'installation');
  throw new UsageError(
    `${listSome(faults, 5)}.`,
    "Its owner accepts the App's request, or lifts the suspension, there.",
  );
}

function remedyFor({ statusCode }: DeliveryAttempt): string {
  if (statusCode === 400) return "Make WEBHOOK_SECRET the same as the secret in the App's settings.";
  if (statusCode === 500) return "Read the server's log: it could not store the job.";
  return "Start the server, and check that the App's webhook URL reaches its /api/github/webhooks.";
}

export async function checkDeliveries(app: GitHubApp): Promise<string> {
  const attempts: DeliveryAttempt[] = [];
  for await (const attempt of listDeliveryAttempts(app)) if (attempts.push(attempt) === DELIVERIES_READ) break;
  const [latest] = attempts;
  if (!latest) return 'none in the last three days';
  const failed = attempts.filter(({ status }) => status !== 'OK').length;
  const tally = `${failed} of the last ${attempts.length} failed`;
  const named = `${latest.event} at ${new Date(latest.at).toISOString()}`;
  if (latest.status === 'OK') return `the latest (${named}) arrived; ${tally}`;
  throw new UsageError(`The latest (${named}) failed: ${latest.status}. ${tally}.`, remedyFor(latest));
}
