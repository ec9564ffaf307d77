import { expect, test } from 'vitest';
import { printedStacks } from '../../worker/observe/evidence/gatherers/hang.ts';
import { runCheck } from '../../worker/observe/runners/run-check.ts';
import { evidenceFor, inWorkspace } from './support.ts';

const SECONDS = 6;

/** The first run need only be killed. The second must get as far as the hang. */
function hangOf(files, command) {
  return inWorkspace(files, command, async (workspace) =>
    evidenceFor(workspace, await runCheck(workspace, { timeoutMs: 300 }), { timeoutMs: SECONDS * 1000 }),
  );
}

test.concurrent('Python: the threads of every process, with locals', async () => {
  const files = {
    'main.py': `import os, threading
def take_twice(lock, owner):
    with lock:
        with lock:
            pass
thread = threading.Thread(target=take_twice, args=(threading.Lock(), "child" if os.fork() == 0 else "parent"))
thread.start()
thread.join()
`,
  };
  const evidence = await hangOf(files, 'python3 main.py');
  expect(evidence).toMatch(/\[×2\]\n {2}main.py:4 in take_twice: .*owner='(child|parent)'/);
});

test.concurrent('Node: a busy loop in one process and a promise that never settles in another', async () => {
  const files = {
    'spin.js': 'function spin(step) {\n  for (let at = 1; at !== 0; ) at = at % 7 + step;\n}\nspin(2);\n',
    'main.js': `require('node:child_process').fork('spin.js');
function awaitReply() {
  return new Promise(() => {});
}
(async () => { await awaitReply(); })();
`,
  };
  const evidence = await hangOf(files, 'node main.js');
  expect(evidence).toMatch(/spin.js:2 in spin: step=2/);
  expect(evidence).toMatch(/promise never settled.*\n {2}main.js:3 in awaitReply/);
});

test.concurrent('C: a deadlocked thread, from a plain compiler command', async () => {
  const files = {
    'main.c': `#include <pthread.h>
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static void *settle(void *unused) {
  pthread_mutex_lock(&lock);
  return unused;
}
int main(void) {
  pthread_t thread;
  pthread_mutex_lock(&lock);
  pthread_create(&thread, 0, settle, 0);
  return pthread_join(thread, 0);
}
`,
  };
  const evidence = await hangOf(files, 'cc -pthread -o app main.c && ./app');
  expect(evidence).toContain('main.c:4 in settle');
  expect(evidence).toContain('main.c:11 in main');
});

test("Go: a dump is reduced to the project's own frames", () => {
  const dump = `goroutine 7 gp=0xc0001 m=nil [sync.Mutex.Lock, 2 minutes]:
sync.(*Mutex).Lock(...)
\t/usr/local/go/src/sync/mutex.go:46
example.test/bank.(*Ledger).Move(0xc0002, {0x5a, 0x7})
\t/workspace/ledger.go:21 +0x8c fp=0xc0 sp=0xc0 pc=0x5
created by example.test/bank.TestMove in goroutine 6
\t/workspace/ledger_test.go:9 +0x1a

goroutine 2 [force gc (idle)]:
runtime.gopark(0x0?)
\t/usr/local/go/src/runtime/proc.go:435 +0xce
`;
  expect(printedStacks(dump, { files: ['ledger.go', 'ledger_test.go'] })).toEqual([
    {
      title: 'goroutine [sync.Mutex.Lock]',
      frames: [{ file: 'ledger.go', line: 21, name: 'bank.(*Ledger).Move', locals: [] }],
    },
  ]);
});
