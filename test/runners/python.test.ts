import { beforeAll, expect, test } from 'vitest';
import { environmentOf } from '../support/environment.ts';
import { allowPackageInstalls } from '../support/loopback-only.ts';
import { checkIn, expectToRunAlone, statuses } from './support.ts';

allowPackageInstalls();

const FILES = {
  'requirements.txt': 'pytest\n',
  'tests/test_broken.py': 'import missing\n',
  'tests/test_sums.py': `import os, pytest
@pytest.mark.parametrize("n", [1, 2])
def test_odd(n): assert n % 2
@pytest.mark.xfail
def test_known(): assert False
def test_unobserved(): assert "AGENT_FIX" not in str(os.environ)
def test_exits(): os._exit(0)
`,
  'units/test_broken.py': 'import missing\n',
  'units/test_sums.py': `import unittest
class Sums(unittest.TestCase):
    def test_adds(self):
        for n in (1, 2):
            with self.subTest(n): self.assertEqual(n, 2)
    def test_adds_more(self): pass
    @unittest.skip("later")
    def test_later(self): pass
`,
};
let shared;

beforeAll(async () => {
  shared = await environmentOf(FILES, { command: 'python3 -m pytest' });
});

test('pytest', async () => {
  const checked = await checkIn(shared, 'PYTHONPATH=. python3 -m pytest -x tests');
  expect(statuses(checked.run), checked.run.output).toEqual({
    'tests/test_broken.py': 'unloadable',
    'tests/test_sums.py::test_odd[1]': 'passed',
    'tests/test_sums.py::test_odd[2]': 'failed',
    'tests/test_sums.py::test_known': 'skipped',
    'tests/test_sums.py::test_unobserved': 'passed',
    'tests/test_sums.py::test_exits': 'failed',
  });
  expect(checked.run.endedEarly).toBe(true);
  expect((await expectToRunAlone(checked, 'tests/test_sums.py::test_odd[2]')).output).toContain('1 failed in');
});

test('unittest', async () => {
  const checked = await checkIn(shared, 'python3 -m unittest discover -s units');
  expect(statuses(checked.run), checked.run.output).toEqual({
    test_broken: 'unloadable',
    'test_sums.Sums.test_adds': 'failed',
    'test_sums.Sums.test_adds_more': 'passed',
    'test_sums.Sums.test_later': 'skipped',
  });
  await expectToRunAlone(checked, 'test_sums.Sums.test_adds');
});
