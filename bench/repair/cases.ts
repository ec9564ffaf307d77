import { readFile } from 'node:fs/promises';
import { z } from 'zod';
import { type Config, configSchema } from '../../src/domain/config.ts';
import { UsageError } from '../../src/domain/errors.ts';
import type { CheckSource } from '../../src/domain/plan.ts';

/** A fixed bug: what a user reported, and the upstream tests that tell whether a patch mends it. */
export interface BugCase {
  id: string;
  /** `owner/name`. */
  repo: string;
  baseCommit: string;
  report: string;
  /** A diff, or files to take from the fix's commit. */
  tests: { patch: string } | { commit: string; files: string[] };
  /** The upstream fix, as a diff or as its commit. */
  fix?: { patch: string } | { commit: string };
  /** Further test files of the fix's commit, which not even CI mode shows. */
  hiddenFiles: string[];
  /** When empty, the whole check has to pass. */
  failToPass: string[];
  /** Left out, every test that passed before the patch counts. */
  passToPass?: string[];
  /** Left out, the check is detected as it would be for an issue. */
  command?: string;
  /** What the project needs beyond its manifests, as in `agent-fix.yml`. */
  setup?: Config['setup'];
}

/** A real CI job that was red at `baseCommit`. A patch mends it when the whole job passes. */
export interface RedRunCase {
  id: string;
  repo: string;
  baseCommit: string;
  check: CheckSource;
  asOf?: string;
}

const id = z.string().regex(/^\w[\w.-]*$/);
/** SWE-bench stores its lists as JSON inside strings. */
const names = z.preprocess((value) => (typeof value === 'string' ? JSON.parse(value) : value), z.array(z.string()));
const common = {
  repo: z.string(),
  base_commit: z.string(),
  command: z.string().optional(),
  setup: configSchema.shape.setup.unwrap().optional(),
};

const caseSchema = z.union([
  z
    .object({
      ...common,
      id,
      fix_commit: z.string(),
      test_files: names,
      hidden_files: names.default([]),
      fail_to_pass: names,
      report: z.string(),
    })
    .transform(
      (row): BugCase => ({
        id: row.id,
        repo: row.repo,
        baseCommit: row.base_commit,
        report: row.report,
        tests: { commit: row.fix_commit, files: row.test_files },
        fix: { commit: row.fix_commit },
        hiddenFiles: row.hidden_files,
        failToPass: row.fail_to_pass,
        command: row.command,
        setup: row.setup,
      }),
    ),
  z
    .object({
      ...common,
      instance_id: id,
      problem_statement: z.string(),
      patch: z.string().optional(),
      test_patch: z.string(),
      FAIL_TO_PASS: names,
      PASS_TO_PASS: names,
    })
    .transform(
      (row): BugCase => ({
        id: row.instance_id,
        repo: row.repo,
        baseCommit: row.base_commit,
        report: row.problem_statement,
        tests: { patch: row.test_patch },
        fix: row.patch === undefined ? undefined : { patch: row.patch },
        hiddenFiles: [],
        failToPass: row.FAIL_TO_PASS,
        passToPass: row.PASS_TO_PASS,
        command: row.command,
        setup: row.setup,
      }),
    ),
  z
    .object({
      id,
      repo: z.string(),
      commit: z.string(),
      workflow: z.string(),
      job: z.string(),
      event: z.string().default('push'),
      date: z.iso.date().optional(),
    })
    .transform(
      ({ commit, workflow, job, event, date, ...row }): RedRunCase => ({
        ...row,
        baseCommit: commit,
        check: { kind: 'workflow', path: workflow, job, event },
        asOf: date && `${date}T23:59:59Z`,
      }),
    ),
]);

/** Reads a JSON array, or one JSON object a line. */
export async function readCases(file: string): Promise<(BugCase | RedRunCase)[]> {
  const text = (await readFile(file, 'utf8')).trim();
  const rows: unknown[] = text.startsWith('[')
    ? JSON.parse(text)
    : text.split(/\s*\n\s*/).map((line) => JSON.parse(line));
  return rows.map((row, index) => {
    const parsed = caseSchema.safeParse(row);
    if (parsed.success) return parsed.data;
    throw new UsageError(`Case ${index + 1} of ${file} is in no known format.`, 'docs/benchmarks.md lists the fields.');
  });
}
