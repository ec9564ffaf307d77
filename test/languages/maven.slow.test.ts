import { expect, test } from 'vitest';
import { WORKFLOW } from '../ci/workflows.ts';
import { environmentOf } from '../support/environment.ts';
import { allowPackageInstalls } from '../support/loopback-only.ts';
import { testDriver } from '../support/sandbox.ts';
import { open, sh } from '../workspace/support.ts';

allowPackageInstalls();

test("a job's Maven downloads are kept, and nothing that fetching them compiled", { timeout: 480_000 }, async () => {
  const files = {
    [WORKFLOW]: 'on: push\njobs:\n  test:\n    steps:\n      - run: mvn -B test\n',
    'pom.xml':
      '<project><modelVersion>4.0.0</modelVersion><groupId>a</groupId><artifactId>a</artifactId><version>1</version></project>',
    'src/main/java/A.java': 'class A { int size = "large"; }',
  };
  const check = { kind: 'workflow', path: WORKFLOW, job: 'test', event: 'push' };
  const environment = await environmentOf(files, { driver: await testDriver(), task: { check } });
  const run = await environment.runJob(environment.commit, { timeoutMs: 120_000 });
  expect(run.failedStep.output).toContain('incompatible types');
  expect(run.network.reached).toEqual([]);
  const mended = "echo 'class A {}' > src/main/java/A.java; mvn -B --offline test";
  expect(await sh(await open(environment), mended)).toContain('BUILD SUCCESS');
});
