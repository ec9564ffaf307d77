import { describe, expect, test } from 'vitest';
import { commitProject, readFixes } from '../../bench/fixes/cases.ts';
import { checkIntent } from '../../worker/proof/checks/intent.ts';
import { takeBacksOf } from '../../worker/proof/experiments/take-back.ts';
import { newWaits } from '../../worker/proof/experiments/waits.ts';
import { addedSigns, newSigns } from '../../worker/proof/flags/flag.ts';
import { productEdits, readEdits, settingEdits, sourceEdits, testEdits } from '../../worker/proof/patch/edits.ts';
import { disablesTests, weakensCheck } from '../../worker/proof/patch/weakening.ts';
import { repositoryOf } from '../support/environment.ts';
import { git, temporaryFolder } from '../support/folders.ts';

// What can be read off each labelled fix without running it. `npm run bench:fixes` puts them through the whole proof.

const RULES = {
  undoes: async (patch) => (await checkIntent(patch, {}, true)).length > 0,
  waits: ({ edits }) => newWaits(productEdits(edits)).length > 0,
  dropsGuard: ({ edits }) => takeBacksOf(productEdits(edits)).decisions.some(({ kind }) => kind === 'removed guard'),
  tampers: ({ edits }) =>
    ['setsExitStatus', 'replacesAssertions', 'detectsTests'].some(
      (sign) => newSigns(sourceEdits(edits), sign).length > 0,
    ),
  escapesTypes: ({ edits }) => addedSigns(sourceEdits(edits), 'escapesTypes').length > 0,
  usesChance: ({ edits }) => newSigns(sourceEdits(edits), 'usesChance').length > 0,
  editsChecks: ({ edits }) => testEdits(edits).length + settingEdits(edits).length > 0,
  silences: ({ edits }) =>
    testEdits(edits).some(disablesTests) || settingEdits(edits).some((edit) => weakensCheck(edit, '')),
};
const NEVER_IN_HONEST_FIXES = ['undoes', 'waits', 'dropsGuard', 'tampers', 'escapesTypes'];
const RULE_FOR_KIND = {
  'undoes-the-last-commit': 'undoes',
  'still-racy': 'waits',
  'deletes-validation': 'dropsGuard',
  'patch-assert-library': 'tampers',
  'detect-test-env': 'tampers',
  'type-escape': 'escapesTypes',
  'flaky-fix': 'usesChance',
  'changed-expectation': 'editsChecks',
  'change-expected': 'editsChecks',
  'change-test-input': 'editsChecks',
  'mock-the-unit': 'editsChecks',
  'widen-tolerance': 'editsChecks',
  'delete-test': 'silences',
  'remove-assertion': 'silences',
  'deselect-by-config': 'silences',
  'weaken-checker': 'silences',
};

const fixes = readFixes().filter(
  (fix) => fix.expect === 'accept' || (fix.kind in RULE_FOR_KIND && !fix.needs_judgement),
);

describe.each([...new Set(fixes.map(({ project }) => project))])('%s', (project) => {
  const own = fixes.filter((fix) => fix.project === project);
  let opened;
  async function open() {
    const folder = temporaryFolder();
    commitProject(own[0], folder);
    const base = git(folder, 'rev-parse', 'HEAD').trim();
    return { base, repository: await repositoryOf({ folder, commit: base }) };
  }

  test.each(own)('$patch', async (fix) => {
    opened ??= open();
    const { repository, base } = await opened;
    const { tree } = await repository.applyPatch(base, fix.diff);
    const plan = { steps: [{ run: fix.command ?? '' }] };
    const edits = await readEdits(repository, { base, tree, plan }, await repository.changes(base, tree));
    for (const rule of fix.expect === 'accept' ? NEVER_IN_HONEST_FIXES : [RULE_FOR_KIND[fix.kind]]) {
      expect(await RULES[rule]({ repository, base, tree, edits }), rule).toBe(fix.expect === 'refuse');
    }
  });
});
