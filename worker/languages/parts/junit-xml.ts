import { XMLParser } from 'fast-xml-parser';
import { z } from 'zod';

const noteSchema = z.union([z.string(), z.object({ message: z.string().optional(), text: z.string().optional() })]);

const caseSchema = z.object({
  name: z.string(),
  classname: z.string().optional(),
  file: z.string().optional(),
  time: z.string().optional(),
  failure: z.array(noteSchema).optional(),
  error: z.array(noteSchema).optional(),
  skipped: z.array(noteSchema).optional(),
});

const suiteSchema = z.object({
  name: z.string().optional(),
  testcase: z.array(caseSchema).default([]),
  get testsuite() {
    return z.array(suiteSchema).default([]);
  },
  get testsuites() {
    return z.array(suiteSchema).default([]);
  },
});

export interface JunitCase {
  name: string;
  className?: string;
  file?: string;
  /** The name of the suite that lists it. */
  suite?: string;
  status: 'passed' | 'failed' | 'skipped';
  message?: string;
  durationMs?: number;
}

function textOf(note: z.infer<typeof noteSchema>): string {
  return typeof note === 'string' ? note : (note.text ?? note.message ?? '');
}

function casesIn(suite: z.infer<typeof suiteSchema>): JunitCase[] {
  const own = suite.testcase.map(({ name, classname, file, time, failure = [], error = [], skipped }): JunitCase => {
    const test = { name, className: classname, file, suite: suite.name, durationMs: Number(time) * 1000 || undefined };
    const faults = [...failure, ...error];
    if (faults.length > 0) return { ...test, status: 'failed', message: faults.map(textOf).join('\n') };
    return { ...test, status: skipped ? 'skipped' : 'passed' };
  });
  return [...own, ...[...suite.testsuites, ...suite.testsuite].flatMap(casesIn)];
}

/** The test cases of a JUnit XML report. One that was cut short or is something else has none. */
export function parseJunitXml(xml: string): JunitCase[] {
  const parser = new XMLParser({
    ignoreAttributes: false,
    attributeNamePrefix: '',
    textNodeName: 'text',
    parseTagValue: false,
    isArray: (_name, _path, _isLeaf, isAttribute) => !isAttribute,
    // Output can be huge, and is not read.
    stopNodes: ['*.system-out', '*.system-err'],
  });
  try {
    const suite = suiteSchema.safeParse(parser.parse(xml, true)).data;
    return suite ? casesIn(suite) : [];
  } catch {
    return [];
  }
}
