import { expect, test } from 'vitest';
import { failuresOf } from '../../src/domain/check-run.ts';
import { createShellTool } from '../../worker/agent/tools/shell.ts';
import { DebugSession } from '../../worker/observe/debuggers/session.ts';
import { focusedStep, withCheckInterpreter } from '../../worker/observe/runners/focus.ts';
import { runCheck } from '../../worker/observe/runners/run-check.ts';
import { open, timeoutMs } from '../runners/support.ts';
import { environmentOf } from '../support/environment.ts';
import { allowPackageInstalls } from '../support/loopback-only.ts';

allowPackageInstalls();

const FILES = {
  'pyproject.toml':
    '[build-system]\nrequires = ["flit_core"]\nbuild-backend = "flit_core.buildapi"\n[project]\nname = "shop"\nversion = "1"\ndescription = ""',
  'tox.ini': '[testenv]\npackage = wheel\ndeps = iniconfig\n  pytest\ncommands = pytest',
  'src/shop/__init__.py': 'def total():\n    amount = 1\n    return amount\n',
  'tests/test_shop.py': 'from shop import total\ndef test_total(): assert total() == 2\n',
};

test("under tox, the debugger and the shell run tox's interpreter on the checkout", async () => {
  const environment = await environmentOf(FILES, { command: 'tox -e py' });
  const run = await runCheck(await open(environment), { timeoutMs, registries: true });
  expect(failuresOf(run), run.output).toHaveLength(1);

  const workspace = await open(environment);
  const step = await focusedStep(workspace, run, failuresOf(run));
  const breakpoints = [{ path: 'src/shop/__init__.py', line: 3 }];
  const session = await DebugSession.start({ workspace, step, timeoutMs, breakpoints });
  expect((await session.wait(timeoutMs)).frames?.[0], await session.takeOutput()).toMatchObject(breakpoints[0]);
  await session.close();

  await workspace.sandbox.writeFile('/workspace/src/shop/__init__.py', 'from .added import total\n');
  await workspace.sandbox.writeFile('/workspace/src/shop/added.py', 'def total(): return 2\n');
  const shell = createShellTool(workspace, timeoutMs, (given) => withCheckInterpreter(workspace, run, given));
  const { output } = await shell.run({ command: 'python -c "import sys; print(sys.prefix)"; pytest -q' });
  expect(output).toMatch(/\.tox\/py\n.*1 passed/s);
});
