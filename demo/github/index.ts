import { generateKeyPair, randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { mkdtemp, readFile, rm } from 'node:fs/promises';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { promisify } from 'node:util';
import { parse } from 'yaml';
import { z } from 'zod';
import { packageFile } from '../../src/domain/package-file.ts';
import { issueToken } from './auth.ts';
import { createFaults, type Faults, type RecordedRequest } from './faults.ts';
import {
  addRepository,
  type Files,
  HostedRepository,
  pushFiles,
  type RepositorySettings,
} from './hosted-repository.ts';
import { addToInstallation, install, removeFromInstallation, uninstall } from './installations.ts';
import { found } from './reply.ts';
import { actionsRoutes } from './routes/actions.ts';
import { appRoutes, permissionsSchema } from './routes/apps.ts';
import { checkRoutes } from './routes/checks.ts';
import { gitDataRoutes } from './routes/git-data.ts';
import { issueRoutes } from './routes/issues.ts';
import { manifestRoutes } from './routes/manifests.ts';
import { newOAuth, type OAuth, oauthRoutes } from './routes/oauth.ts';
import { pullRoutes } from './routes/pulls.ts';
import { repositoryRoutes } from './routes/repositories.ts';
import { createUploads, type Uploads } from './routes/uploads.ts';
import { createListener } from './server.ts';
import { type Courier, createCourier } from './webhooks.ts';
import { type App, botLogin, type World } from './world.ts';

export interface NewRepository extends RepositorySettings {
  /** The first commit. Without it the repository is empty. */
  files?: Files;
  message?: string;
  /** A local repository whose `HEAD`, with its history, becomes the default branch. */
  importFrom?: string;
}

/** A GitHub on loopback with one App. README.md in this folder shows it in use. */
export interface GitHub extends Faults, Omit<Courier, 'send'>, Pick<Uploads, 'upload'> {
  url: string;
  apiUrl: string;
  /** The App's credentials, permissions and events. Set `app.webhookUrl` to receive webhooks. */
  app: App;
  oauth: OAuth;
  botLogin: string;
  /** The settings that point agent-fix at this GitHub. */
  env: Record<'APP_ID' | 'PRIVATE_KEY' | 'WEBHOOK_SECRET' | 'GITHUB_API_URL' | 'AGENT_FIX_PACE_WRITES', string>;
  /** Every request so far, oldest first. */
  requests: RecordedRequest[];
  /** What it serves, such as `GET /app/installations/{id}`. */
  routes: string[];
  /** A private repository, `owner/name`, with the App installed. Each owner has one installation. */
  createRepository(fullName: string, options?: NewRepository): HostedRepository;
  /** An installation token, without going through the App's JWT. */
  tokenFor(repository: HostedRepository): string;
  /** Announces the App's installation on `owner/name`, which `createRepository` does not. */
  install(fullName: string): Promise<void>;
  /** Takes an owner, or `owner/name` to take one repository out of its installation. */
  uninstall(name: string): Promise<void>;
  /** Moves the clock by which tokens and links expire and records are dated. */
  advanceClock(milliseconds: number): void;
  now(): number;
  stop(): Promise<void>;
}

const manifestSchema = z.object({ default_permissions: permissionsSchema, default_events: z.array(z.string()) });

/** The App has what app.yml asks for and no more, so a missing permission or event shows here first. */
async function createApp(overrides: Partial<App>): Promise<App> {
  const manifest = manifestSchema.parse(parse(await readFile(packageFile('app.yml'), 'utf8')));
  const { privateKey } = await promisify(generateKeyPair)('rsa', { modulusLength: 2048 });
  return {
    id: 1,
    slug: 'agent-fix',
    privateKey: String(privateKey.export({ type: 'pkcs1', format: 'pem' })),
    webhookSecret: randomBytes(20).toString('hex'),
    webhookUrl: null,
    permissions: manifest.default_permissions,
    events: manifest.default_events,
    ...overrides,
  };
}

function createRepository(world: World, courier: Courier, fullName: string, options: NewRepository): HostedRepository {
  const { files, message = 'Start the project', importFrom, ...settings } = options;
  const repository = addRepository(world, fullName, settings);
  if (importFrom)
    repository.git.run(['fetch', '--quiet', path.resolve(importFrom), `HEAD:refs/heads/${repository.defaultBranch}`]);
  if (files) pushFiles({ world, repository, user: 'maintainer' }, { files, message });
  install(world, repository);
  return new HostedRepository(world, repository, courier.settled);
}

export async function startGitHub(overrides: Partial<App> = {}): Promise<GitHub> {
  const app = await createApp(overrides);
  const server = createServer({ keepAliveTimeout: 120_000 }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  let lastId = 1000;
  let clockOffset = 0;
  const now = (): number => Date.now() + clockOffset;
  const courier = createCourier(app, now);
  const { send, ...webhooks } = courier;
  const world: World = {
    url,
    apiUrl: `${url}/api/v3`,
    folder: await mkdtemp(path.join(tmpdir(), 'agent-fix-github-')),
    app,
    installations: [],
    repositories: [],
    tokens: new Map(),
    nextId: () => ++lastId,
    now,
    advanceClock(milliseconds): void {
      clockOffset += milliseconds;
    },
    deliver: send,
  };
  const oauth = newOAuth();
  const { routes: uploadRoutes, upload } = createUploads(url);
  const areas = [
    uploadRoutes,
    appRoutes(courier),
    manifestRoutes(oauth),
    repositoryRoutes(),
    gitDataRoutes(),
    issueRoutes(),
    pullRoutes(),
    actionsRoutes(),
    checkRoutes(),
    oauthRoutes(oauth),
  ];
  const requests: RecordedRequest[] = [];
  const { faults, intercept } = createFaults();
  server.on('request', createListener({ world, routes: areas.flat(), requests, intercept }));

  return {
    ...faults,
    ...webhooks,
    url,
    apiUrl: world.apiUrl,
    app,
    oauth,
    botLogin: botLogin(world),
    env: {
      APP_ID: String(app.id),
      PRIVATE_KEY: app.privateKey,
      WEBHOOK_SECRET: app.webhookSecret,
      GITHUB_API_URL: world.apiUrl,
      AGENT_FIX_PACE_WRITES: 'false',
    },
    requests,
    upload,
    routes: areas.flat().map(({ spec }) => spec),
    now,
    createRepository: (fullName, options = {}) => createRepository(world, courier, fullName, options),
    tokenFor({ state }): string {
      return issueToken(world, {
        installationId: found(state.installation).id,
        permissions: app.permissions,
        repositoryIds: null,
      })[0];
    },
    install(fullName): Promise<void> {
      addToInstallation(world, fullName);
      return courier.settled();
    },
    uninstall(name): Promise<void> {
      (name.includes('/') ? removeFromInstallation : uninstall)(world, name);
      return courier.settled();
    },
    advanceClock: world.advanceClock,
    async stop(): Promise<void> {
      app.webhookUrl = null;
      server.close();
      server.closeAllConnections();
      await rm(world.folder, { recursive: true, force: true, maxRetries: 3 });
    },
  };
}
