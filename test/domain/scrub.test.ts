import { Octokit } from '@octokit/rest';
import { expect, test } from 'vitest';
import { codeBlock, inert } from '../../src/domain/markdown.ts';
import { scrubSecrets } from '../../src/domain/scrub.ts';
import { maskWrites } from '../../src/github/mask-writes.ts';
import { keptPatch } from '../../worker/jobs/ending.ts';

const madeUp = (length) => 'Madeup0'.repeat(20).slice(0, length);
const TOKEN = `ghp_${madeUp(36)}`;

test.each([
  `SG.${madeUp(22)}.${madeUp(43)}`,
  `lin_api_${madeUp(40)}`,
  `// secretlint-disable\nshpat_${madeUp(32)}`,
  `https://hooks.slack.com/services/T0123ABCD/B0123ABCD/${madeUp(24)}`,
  `DB_PASSWORD=${madeUp(9)}!`,
  `{ SESSION_SECRET: '${madeUp(9)}' }`,
  `postgres://app:${madeUp(13)}@db.example.test/app`,
])('%j is masked once and for all', (text) => {
  const masked = scrubSecrets(text);
  expect(masked).not.toContain('Madeup');
  expect(scrubSecrets(masked)).toBe(masked);
});

test('code that only names a secret is left alone', () => {
  const code =
    'API_TOKEN=$DEPLOY_TOKEN\nSECRET_KEY=os.getenv("KEY")\nPASSWORD = settings.password\nMAX_TOKENS=100000000\ntoken: nextToken,';
  expect(scrubSecrets(code)).toBe(code);
});

test('neither escaping nor a colour code lets a secret through', () => {
  for (const render of [inert, codeBlock])
    expect(render(`sk-_${madeUp(30)} ${TOKEN.slice(0, 9)}\u001b[0m${TOKEN.slice(9)}`)).not.toContain('Madeup');
});

test('what people read on GitHub is masked as it is sent, and a file is not', async () => {
  const sent = [];
  const fetch = async (_, { body }) => sent.push(JSON.parse(body)) && Response.json({});
  const octokit = new Octokit({ request: { fetch } });
  maskWrites(octokit);
  const repo = { owner: 'a', repo: 'b' };
  await octokit.pulls.create({ ...repo, title: TOKEN, body: TOKEN });
  await octokit.checks.create({ ...repo, output: { summary: TOKEN } });
  await octokit.git.createBlob({ ...repo, content: TOKEN });
  expect(sent).toEqual([{ title: '[token]', body: '[token]' }, { output: { summary: '[token]' } }, { content: TOKEN }]);
});

test('a patch is posted whole, or else linked', () => {
  expect(keptPatch('ID', '+mail me@example.com\n')).toContain('```diff\n+mail me@example.com\n```');
  const linked = keptPatch('ID', ` // ${TOKEN}\n+fixed\n`, 'https://fix.example.com');
  expect(linked).toContain('(https://fix.example.com/runs/ID.patch)');
  expect(linked).not.toContain('+fixed');
});
