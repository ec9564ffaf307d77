# What stands in for a model when none is configured. It is scripted, and says nothing about any model.
# A conversation follows the last part whose `cue` it holds. Each turn is a list of tool calls, which really run.
# `challenge` is the test file that the challenger hands in, which is really run too.
- cue: add up to 99.99
  turns:
    - - view: { path: src/instalments.js }
      - shell:
          command: node -e "import('./src/instalments.js').then((m) => console.log(m.instalments(10000, 3)))"
    - - edit:
          path: test/instalments.test.js
          old: "test('splits an amount evenly'"
          new: |-
            test('loses no cent when the amount does not divide', () => {
              assert.equal(instalments(10000, 3).reduce((sum, payment) => sum + payment), 10000);
            });

            test('splits an amount evenly'
      - edit:
          path: src/instalments.js
          old: "() => share);"
          new: "(_, index) => (index === 0 ? share + (cents % count) : share));"
      - submit:
          title: Keep the leftover cents when splitting an invoice
          symptom: The instalments of an invoice can add up to less than the invoice.
          component: instalments
          kind: lost remainder
          location: src/instalments.js:4
          chain:
            - &rounded-down
              text: Each share is rounded down to whole cents.
              cite: src/instalments.js:3
              quote: Math.floor(cents / count)
            - &no-remainder
              text: Every payment is that share, so nothing takes the remainder.
              cite: src/instalments.js:4
              quote: () => share
            - text: Splitting 10000 cents in three gives payments that add up to 9999.
              cite: output
              quote: "[ 3333, 3333, 3333 ]"
          fix: The first payment takes the remainder, so the payments add up to the amount.
  challenge: |
    import assert from 'node:assert/strict';
    import { test } from 'node:test';
    import { instalments } from '../src/instalments.js';

    test('any amount is paid in full, in the given number of whole payments', () => {
      for (const cents of [0, 1, 7, 999, 123457]) {
        for (const count of [1, 2, 7, 12]) {
          const payments = instalments(cents, count);
          assert.equal(payments.filter(Number.isInteger).length, count);
          assert.equal(payments.reduce((sum, payment) => sum + payment), cents);
        }
      }
    });

- cue: differ by more than one cent
  turns:
    - - shell:
          command: node -e "import('./src/instalments.js').then((m) => console.log(m.instalments(1003, 4)))"
    - - edit:
          path: test/instalments.test.js
          old: "test('splits an amount evenly'"
          new: |-
            test('spreads the leftover cents over the first payments', () => {
              assert.deepEqual(instalments(1003, 4), [251, 251, 251, 250]);
            });

            test('splits an amount evenly'
      - edit:
          path: src/instalments.js
          old: "(index === 0 ? share + (cents % count) : share)"
          new: "(index < cents % count ? share + 1 : share)"
      - submit:
          title: Spread the leftover cents over the first instalments
          symptom: The instalments of an invoice can add up to less than the invoice.
          component: instalments
          kind: lost remainder
          location: src/instalments.js:4
          chain: [*rounded-down, *no-remainder]
          fix: The first payments take one leftover cent each, so they add up to the amount and differ by a cent at most.

- cue: test_milliseconds
  turns:
    - - view: { path: durations.py }
      - shell:
          command: python3 -c "from durations import PART; print(PART.pattern, PART.findall('250ms'))"
    - - edit:
          path: durations.py
          old: 'UNITS = "|".join(SECONDS)'
          new: |-
            # The first alternative that fits wins, so "ms" must come before "m".
            UNITS = "|".join(sorted(SECONDS, key=len, reverse=True))
      - submit:
          title: Match longer units first
          symptom: Milliseconds are read as minutes, so 250ms becomes 15000 seconds.
          component: durations.parse
          kind: order of alternatives
          location: durations.py:4
          chain:
            - text: The pattern lists the units in the table's order, where m comes before ms.
              cite: durations.py:4
              quote: '"|".join(SECONDS)'
            - text: The first alternative that fits wins, so the unit of 250ms is taken to be m.
              cite: output
              quote: "[('250', 'm')]"
            - text: The amount is then multiplied by the 60 seconds of a minute.
              cite: durations.py:13
              quote: int(amount) * SECONDS[unit]
          fix: With longer units first, no unit can hide another that it begins, whatever is added to the table.
  challenge: |
    import unittest

    from durations import parse


    class UnitsTest(unittest.TestCase):
        def test_each_unit(self):
            self.assertEqual([parse(f"2{unit}") for unit in ("d", "h", "m", "s", "ms")], [172800, 7200, 120, 2, 0.002])

        def test_minutes_beside_milliseconds(self):
            self.assertEqual(parse("1m500ms"), 60.5)

- cue: js-yaml
  turns:
    - - shell: { command: "grep -rn 'yaml\\.' src" }
    - - edit: { path: src/read.js, old: yaml.safeLoad, new: yaml.load }
      - edit: { path: src/write.js, old: yaml.safeDump, new: yaml.dump }
      - submit:
          title: Move to the load and dump of js-yaml 4
          symptom: Settings can no longer be read or written.
          kind: removed API
          location: src/read.js:4
          chain:
            - text: js-yaml 4 removed `safeLoad` and `safeDump`, and made `load` and `dump` safe instead.
              cite: output
              quote: Function yaml.safeLoad is removed in js-yaml 4
            - text: Reading settings calls the first, which now throws.
              cite: src/read.js:4
              quote: yaml.safeLoad(text)
            - text: Writing them calls the second, where no test reaches.
              cite: src/write.js:4
              quote: yaml.safeDump(settings
          fix: Both calls use the new names, and still refuse JavaScript tags. The update stays.
  challenge: |
    import assert from 'node:assert/strict';
    import { test } from 'node:test';
    import { readSettings } from '../src/read.js';
    import { writeSettings } from '../src/write.js';

    test('reads what it writes', () => {
      assert.deepEqual(readSettings(writeSettings({ workers: 5 })), { workers: 5 });
    });
