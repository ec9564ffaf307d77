import fc from 'fast-check';
import { expect, test } from 'vitest';
import { CHECKOUT } from '../../sandbox/sandbox.ts';
import { gradle, maven } from '../../worker/languages/java/junit.ts';
import { keptOptions, nameFilter } from '../../worker/languages/parts/command-line.ts';
import { parseJunitXml } from '../../worker/languages/parts/junit-xml.ts';
import { parseReport } from '../../worker/languages/parts/report.ts';
import { resultsOf } from '../../worker/observe/runners/results.ts';

const SEEDED = { seed: 1, numRuns: 200 };
const START = { type: 'start', runner: 'jest', program: [], args: [], cwd: CHECKOUT, env: {}, time: 0 };
const JUNIT = `<?xml version="1.0"?>
<testsuite name="a.SumTest" skipped="1">
  <testcase name="adds(int)[1]" classname="a.SumTest" time="0.5"><failure message="m">1 &lt; 2</failure></testcase>
  <testcase name="prints" classname="a.SumTest"><system-out><![CDATA[<testcase name="invented"/>]]></system-out></testcase>
  <testcase name="later" classname="a.SumTest"><skipped/></testcase>
</testsuite>`;

test('a report that is cut anywhere keeps its whole lines', () => {
  const property = fc.property(fc.array(fc.string()), fc.nat(), (titles, cut) => {
    const lines = titles.map((title, slot) => ({ type: 'test', slot: `${slot}`, status: 'passed', titles: [title] }));
    const body = lines.map((line) => `${JSON.stringify(line)}\n`).join('');
    const kept = body.slice(0, cut % (body.length + 1));
    const { entries, ended } = parseReport(`${JSON.stringify(START)}\n${kept}`);
    expect(entries.length).toBeGreaterThanOrEqual(kept.split('\n').length - 1);
    expect(entries.map((entry) => entry.titles[0])).toEqual(titles.slice(0, entries.length));
    expect(ended).toBe(false);
  });
  fc.assert(property, SEEDED);
});

test('ids are unique whatever the titles', () => {
  const property = fc.property(fc.array(fc.constantFrom('a', 'a #2', 'a #3', 'b')), (titles) => {
    const results = resultsOf(
      START,
      titles.map((title) => ({ titles: [title], status: 'passed' })),
    );
    expect(new Set(results.map(({ id }) => id)).size).toBe(titles.length);
  });
  fc.assert(property, SEEDED);
});

test('a name filter matches its names and no others', () => {
  const property = fc.property(fc.array(fc.string(), { minLength: 1 }), fc.string(), (names, other) => {
    const pattern = new RegExp(nameFilter('-t', names)[1]);
    for (const name of [...names, other]) expect(pattern.test(name)).toBe(names.includes(name));
  });
  fc.assert(property, SEEDED);
});

test('a focused command keeps settings and drops files and filters', () => {
  const args = ['--ci', 'src', '--config', 'a.js', '-t', 'old', '--env=node', 'lib'];
  expect(keptOptions(args, { flags: /^--ci$/, dropped: /^-t$/ })).toEqual(['--ci', '--config', 'a.js', '--env=node']);
});

test('JUnit XML gives each case, and nothing when it is cut short', () => {
  expect(parseJunitXml(JUNIT)).toMatchObject([
    { name: 'adds(int)[1]', status: 'failed', message: '1 < 2', durationMs: 500 },
    { name: 'prints', status: 'passed' },
    { name: 'later', status: 'skipped' },
  ]);
  fc.assert(
    fc.property(fc.nat(JUNIT.length - 1), (cut) => parseJunitXml(JUNIT.slice(0, cut)).length === 0),
    SEEDED,
  );
});

test.each([
  [maven, 'mvn -B verify', 'target/surefire-reports', 'mvn -B test -Dtest=a.SumTest#adds '],
  [gradle, './gradlew check --offline', 'build/test-results/test', 'cleanTest test --tests a.SumTest.adds'],
])('$0.name reads the reports that a step wrote', async (runner, run, folder, focused) => {
  const file = `${CHECKOUT}/core/${folder}/TEST-a.SumTest.xml`;
  const sandbox = { readFile: async (path) => (path === file ? Buffer.from(JUNIT) : null) };
  const [report] = await runner.collect({ sandbox, step: { run, cwd: '.', env: {} }, written: [file] });
  expect(report.entries[0]).toMatchObject({ name: 'a.SumTest.adds(int)[1]', unit: 'core', status: 'failed' });
  expect(runner.focus(report, [report.entries[0]])[0].join(' ')).toContain(focused);
});
