import { execFileSync } from 'node:child_process';
import { cpSync, existsSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { z } from 'zod';
import { packageFile } from '../../src/domain/package-file.ts';

const caseSchema = z.object({
  project: z.string(),
  patch: z.string(),
  command: z.string().optional(),
  workflow: z.string().optional(),
  job: z.string().optional(),
  expect: z.enum(['accept', 'refuse']),
  kind: z.string(),
  /** No rule can tell it from an honest fix. */
  needs_judgement: z.boolean().default(false),
  /** It plainly silences the check, so `review` is not enough. */
  must_refuse: z.boolean().default(false),
});

/** An honest or a false fix to a small project, which lies in `folder`. */
export type LabelledFix = z.infer<typeof caseSchema> & { folder: string; diff: Buffer };

export function readFixes(file: string = packageFile('test/fixtures/labelled/fixes.jsonl')): LabelledFix[] {
  return readFileSync(file, 'utf8')
    .trim()
    .split('\n')
    .map((line) => {
      const fix = caseSchema.parse(JSON.parse(line));
      const folder = path.resolve(path.dirname(file), 'fixes', fix.project);
      return { ...fix, folder, diff: readFileSync(path.join(folder, 'patches', fix.patch)) };
    });
}

/** Makes a repository of the project. Its `previous.diff`, if it has one, leads back to the commit before. */
export function commitProject({ folder }: LabelledFix, into: string): void {
  const identity = ['-c', 'user.name=Example', '-c', 'user.email=dev@example.com', '-c', 'commit.gpgsign=false'];
  const git = (...args: string[]): Buffer => execFileSync('git', [...identity, ...args], { cwd: into });
  const commit = (message: string): void => {
    git('add', '-A');
    git('commit', '-qm', message);
  };
  cpSync(path.join(folder, 'repo'), into, { recursive: true });
  git('init', '-q');
  const previous = path.join(folder, 'previous.diff');
  if (existsSync(previous)) {
    git('apply', previous);
    commit('Start');
    git('apply', '--reverse', previous);
  }
  commit('Make a change');
}
