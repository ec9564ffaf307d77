import { expect, test } from 'vitest';
import { runCheck } from '../../worker/observe/runners/run-check.ts';
import { evidenceFor, inWorkspace } from './support.ts';

async function repeatedEvidence(files, command) {
  return inWorkspace(files, command, async (workspace) => {
    const runs = [await runCheck(workspace, { timeoutMs: 60_000 }), await runCheck(workspace, { timeoutMs: 60_000 })];
    const red = runs.filter((run) => run.exitCode !== 0);
    return evidenceFor(workspace, red[0], { repeats: { runs, red } });
  });
}

test('the rate, and the output and lines by which a failing run differs', async () => {
  const files = {
    'main.py': `import os
def toggle():
    if os.path.exists("/tmp/lock"):
        os.remove("/tmp/lock")
        print("found a stale lock")
        return 1
    open("/tmp/lock", "w").close()
    print("took the lock")
raise SystemExit(toggle())
`,
  };
  const evidence = await repeatedEvidence(files, 'python3 main.py');
  expect(evidence).toContain('failed in 1 of 2 runs: .F');
  expect(evidence).toContain('- took the lock\n+ found a stale lock');
  expect(evidence).toContain('1.00 main.py:4,5,6');
});

test("ThreadSanitizer's report of a race", async () => {
  const files = {
    'main.c': `#include <pthread.h>
#include <sys/stat.h>
#include <unistd.h>
static int hits;
static void *count(void *unused) {
  hits++;
  return unused;
}
int main(void) {
  pthread_t thread;
  pthread_create(&thread, 0, count, 0);
  usleep(50000);
  count(0);
  pthread_join(thread, 0);
  return mkdir("/tmp/turn", 0700) && !rmdir("/tmp/turn");
}
`,
  };
  const evidence = await repeatedEvidence(files, 'cc -g -pthread -o app main.c && ./app');
  expect(evidence).toMatch(/ThreadSanitizer: data race[\s\S]*count main.c:6/);
});
