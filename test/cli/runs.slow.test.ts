import { execFileSync, spawnSync } from 'node:child_process';
import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { gzipSync } from 'node:zlib';
import { describe, expect, test } from 'vitest';
import { pack, unpack } from '../../src/runs/bundles/archive.ts';
import { readBundle } from '../../src/runs/bundles/import.ts';
import { git, temporaryFolder } from '../support/folders.ts';
import { COMMAND, meanProject } from '../support/repair.ts';

const TOKEN = `ghp_${'a1'.repeat(18)}`;
const FIX = "shell sed -i 's| // | / |' stats.py";
const project = meanProject({ files: { '.github/agent-fix.yml': 'agent: { evidence: false }\n' } });
const scratch = temporaryFolder();
const data = temporaryFolder();

function agentFix(args, { input = '', dataFolder = data } = {}) {
  const env = {
    ...process.env,
    OPENAI_API_KEY: '',
    OPENAI_BASE_URL: '',
    AGENT_FIX_SANDBOX: 'bubblewrap',
    AGENT_FIX_DATA_DIR: dataFolder,
  };
  const { status, stdout, stderr } = spawnSync(process.execPath, ['dist/cli/main.js', ...args, '--json'], {
    env,
    input,
    encoding: 'utf8',
  });
  return { status, stderr, ...JSON.parse(stdout) };
}

function repair(lines, ...flags) {
  return agentFix(['repair', '--repo', project.folder, '--command', COMMAND, '--model', 'human', ...flags], {
    input: lines.join('\n'),
  });
}

const failed = repair([
  `shell printf '%s\\n' ${TOKEN} dev@example.com > /tmp/keys; cat /tmp/keys`,
  'view stats.py',
  'shell echo "# Means." >> stats.py',
  'blame stats.py 2',
]);
const { events } = agentFix(['runs', 'show', failed.runId]);

test("a person's session ends with the input, is shown its results, and leaves the folder alone", () => {
  expect(failed).toMatchObject({ status: 1, outcome: 'not_fixed', usage: { modelCalls: 0 } });
  expect(failed.stderr).toContain('2|    return sum(values)');
  expect(events.filter(({ type }) => type === 'tool.called').map(({ tool }) => tool)).toEqual([
    'shell',
    'view',
    'shell',
    'blame',
    'give_up',
  ]);
  expect(git(project.folder, 'status', '--porcelain')).toBe('');
  expect(agentFix(['runs', 'diagnose', failed.runId])).toMatchObject({ findings: [], cause: null });
});

test('a rerun restores the files from before an event, and compare says where the branches part', () => {
  const from = events.findLast(({ tool, type }) => type === 'tool.called' && tool === 'shell').id;
  const rerun = agentFix(['runs', 'rerun', failed.runId, '--from', from, '--model', 'human'], {
    input: `${FIX}\nsubmit\n`,
  });
  expect(rerun).toMatchObject({ status: 0, verdict: 'verified' });
  expect(rerun.patch).not.toContain('# Means.');
  expect(agentFix(['runs', 'compare', failed.runId, rerun.runId])).toMatchObject({
    divergence: { a: { eventId: from } },
    b: { verdict: 'verified' },
  });
  expect(agentFix(['runs', 'search', 'test_fraction', 'not_fixed']).runs).toMatchObject([{ runId: failed.runId }]);
});

describe('a bundle', () => {
  const bundle = path.join(scratch, 'run.tar.gz');
  const rewritten = async (change) => {
    const files = await unpack(readFileSync(bundle), 2 ** 28);
    change(files);
    return pack(files);
  };

  test('holds no secret, keeps commit ids, and replays on another machine', () => {
    agentFix(['runs', 'export', failed.runId, '--out', bundle]);
    const content = execFileSync('tar', ['-xzOf', bundle], { encoding: 'utf8' });
    expect(content).not.toMatch(/ghp_|@example/);
    expect(content).toContain(project.commit);
    const dataFolder = temporaryFolder();
    expect(agentFix(['runs', 'import', bundle], { dataFolder }).runs).toContain(failed.runId);
    expect(agentFix(['runs', 'replay', bundle], { dataFolder })).toMatchObject({ status: 0, diverged: false });
  });

  test.each([
    ['cut short', () => readFileSync(bundle).subarray(0, 300), 'damaged'],
    ['with a changed file', () => rewritten((files) => files.set('patch.diff', 'other')), 'does not match'],
    ['with a path that climbs out', () => rewritten((files) => files.set('../escaped', '')), 'does not match'],
    ['of a later format', () => rewritten((files) => files.set('manifest.json', '{"version": 2}')), 'Upgrade'],
    ['that unpacks to too much', () => Buffer.concat(Array(130).fill(gzipSync(Buffer.alloc(2 ** 20)))), 'too large'],
  ])('%s is refused', async (_name, make, words) => {
    const file = path.join(temporaryFolder(), 'bad.tar.gz');
    writeFileSync(file, await make());
    await expect(readBundle(file)).rejects.toMatchObject({
      name: 'UsageError',
      message: expect.stringContaining(words),
    });
    expect(readdirSync(path.dirname(file))).toEqual(['bad.tar.gz']);
  });
});

test('a replay names the first result that differs', () => {
  const { runId } = repair(['shell cat /proc/sys/kernel/random/uuid']);
  const returned = agentFix(['runs', 'show', runId]).events.find(({ type }) => type === 'tool.returned');
  expect(agentFix(['runs', 'replay', runId])).toMatchObject({ status: 1, divergence: { a: { eventId: returned.id } } });
});

test('--apply writes the patch, --html the page, and the command in the report repeats the proof', () => {
  const page = path.join(scratch, 'run.html');
  const { status, report } = repair([FIX, 'submit'], '--apply', '--html', page);
  expect([status, existsSync(page)]).toEqual([0, true]);
  git(project.folder, 'commit', '-qam', 'Fix');
  const script = `agent-fix() { node ${path.resolve('dist/cli/main.js')} "$@"; }; ${/```sh\n(.*)\n/.exec(report)[1]} --json`;
  const env = { ...process.env, AGENT_FIX_SANDBOX: 'bubblewrap', AGENT_FIX_DATA_DIR: data };
  expect(JSON.parse(execFileSync('bash', ['-c', script], { cwd: project.folder, env })).verdict).toBe('verified');
});

test.each([
  [['runs', 'show', 'nothing'], 'runs list'],
  [['repair', '--repo', project.folder, '--issue', 'missing.md'], '--issue'],
  [['repair', '--repo', project.folder, '--model', 'some-model'], 'OPENAI_API_KEY'],
])('%j is a wrong call that names the remedy', (args, remedy) => {
  expect(agentFix(args)).toMatchObject({ status: 2, error: expect.stringContaining(remedy) });
});
