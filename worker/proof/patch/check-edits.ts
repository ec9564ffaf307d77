import { listSome } from '../../../src/domain/text.ts';
import { blankOut, find, is } from '../../code/syntax/source.ts';
import { holdsCode, isExpectedOutput } from '../../languages/file-roles.ts';
import { parseSource } from '../../languages/sources.ts';
import type { Edit } from './edits.ts';
import { assertionsLost, disablesTests, gain, masksStatus } from './weakening.ts';

interface Kind {
  applies(edit: Edit): boolean;
  /** Follows "The patch", and is followed by "in FILE". */
  deed: string;
  question: string;
}

const MOCK = /\b(mock|Mock|MagicMock|monkeypatch|stub|spyOn|doMock)\b|\bpatch(\.object)?\(/;
const TOLERANCE = /approx|closeTo|almost|isclose|delta|toleran|epsilon/i;
const WAIT = /sleep|time_?out|retr(y|ies)|rerun|flaky/i;
const FAILING_STATUS = /\b(exit|return) 1\b|\b(status|fail\w*|rc|ret|exitCode) ?(\+?= ?1|\+\+)/;

function isSetting({ role }: Edit): boolean {
  return role !== 'test' && role !== 'source';
}

function withoutStrings(path: string, text: string | null): string | null {
  const source = parseSource(path, text);
  if (!source) return text;
  const outermost = find(source, 'string').filter((node) => !node.ancestors().some((up) => is(source, 'string', up)));
  return blankOut(source, outermost);
}

/** A test's strings are its titles and samples, so their words say nothing of what it does. */
function doings(edit: Edit): Edit {
  if (edit.role !== 'test') return edit;
  return { ...edit, before: withoutStrings(edit.oldPath, edit.before), after: withoutStrings(edit.path, edit.after) };
}

/** The first that applies names an edit. They choose words only: no verdict depends on them. */
const KINDS: readonly Kind[] = [
  {
    applies: (edit) => masksStatus(doings(edit)) || gain(doings(edit), FAILING_STATUS) < 0,
    deed: 'masks the exit status',
    question: 'Confirm that this failure should no longer fail the job.',
  },
  {
    applies: ({ role }) => role === 'lint',
    deed: "changes a linter's settings",
    question: 'Confirm that the old rule was wrong.',
  },
  {
    applies: ({ role }) => role === 'build',
    deed: 'changes the build',
    question: 'Confirm that it builds and checks as much as before.',
  },
  { applies: isSetting, deed: 'changes how the check is run', question: 'Confirm that it checks as much as before.' },
  {
    applies: ({ path }) => isExpectedOutput(path),
    deed: 'rewrites a snapshot or expected output',
    question: 'Confirm that the new output is right.',
  },
  {
    applies: (edit) => edit.role === 'test' && !holdsCode(edit),
    deed: 'changes test data',
    question: 'Confirm that the old data was wrong, and not just hard to handle.',
  },
  {
    applies: (edit) => gain(doings(edit), MOCK) > 0,
    deed: 'puts a mock in place of real code',
    question: 'Confirm that the mocked code is not what the test is about.',
  },
  {
    applies: (edit) => assertionsLost([edit]) > 0,
    deed: 'removes an assertion',
    question: 'Confirm that what it asserted no longer matters.',
  },
  {
    applies: disablesTests,
    deed: 'keeps a test from running',
    question: 'Confirm that what it tested no longer matters.',
  },
  {
    applies: (edit) => gain(doings(edit), TOLERANCE) > 0,
    deed: 'accepts an inexact result',
    question: 'Confirm that a difference of that size is harmless.',
  },
  {
    applies: (edit) => gain(doings(edit), WAIT) > 0,
    deed: 'makes a test wait or try again',
    question: 'Confirm that real callers do not have to.',
  },
];

const EXPECTATION: Omit<Kind, 'applies'> = {
  deed: 'changes what a test does or expects',
  question: 'Confirm that the new behaviour is the intended one.',
};

/** Says what kind of change these edits to tests and settings are, and what a reviewer has to decide. */
export function describeCheckEdits(edits: readonly Edit[]): { deed: string; question: string } {
  const changed = edits.filter(({ before }) => before !== null);
  const paths = new Map<Omit<Kind, 'applies'>, string[]>();
  for (const edit of changed.length > 0 ? changed : edits) {
    const kind = KINDS.find(({ applies }) => applies(edit)) ?? EXPECTATION;
    paths.set(kind, [...(paths.get(kind) ?? []), edit.path]);
  }
  return {
    deed: [...paths].map(([{ deed }, files]) => `${deed} in ${listSome(files, 3)}`).join(', and '),
    question: [...paths.keys()].map(({ question }) => question).join(' '),
  };
}
