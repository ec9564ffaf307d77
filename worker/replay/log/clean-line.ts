/** The escape character itself, then the ways in which viewers, JSON and shells spell it. */
const ESCAPE = String.raw`(?:\x1b|\^\[|␛|\ufffd|\\u001[bB]|\\x1[bB]|\\033|\\e|#x1B|<?ESC>?)`;
const ESCAPE_CODES = new RegExp(
  [
    String.raw`${ESCAPE}(?:\[[\d;:?]{0,40}[A-Za-z]|\(B)`,
    String.raw`\x1b\][^\x07\x1b]{0,500}(?:\x07|\x1b\\)|\x1b[=>78M]`,
    String.raw`\[\d{1,2}(?:;\d{1,3}){0,5}m(?![\]\w]\]|\])|\[0K`,
    String.raw`[\x00-\x08\x0b-\x1f\x7f\ufeff]`,
  ].join('|'),
  'g',
);
const STAMP = String.raw`\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(?:[.,]\d{1,9})?Z`;
/** `gh run view --log` puts the job and the step before the time stamp. */
const PREFIX = new RegExp(String.raw`^(?:([^\t]{1,300})\t[^\t]{1,300}\t)?(?:${STAMP}|\[${STAMP}\])(?: |$)`);
const MARKERS = /travis_(?:fold|time):(?:start|end):\S*|^section_(?:start|end):\d+:\S*/g;

export interface CleanLine {
  text: string;
  job: string | undefined;
}

/** Takes off what the terminal and the CI system added. A line that held only a marker gives null. */
export function cleanLine(raw: string, currentJob?: string): CleanLine | null {
  const plain = raw.replace(ESCAPE_CODES, '').replaceAll('\u00a0', ' ');
  const prefix = PREFIX.exec(plain);
  const body = prefix ? plain.slice(prefix[0].length) : withoutJob(plain, currentJob);
  const text = body.replace(MARKERS, '').trimEnd();
  return text === '' && body.trim() !== '' ? null : { text, job: prefix?.[1] };
}

/** The later lines of a message have the job and the step, but no time stamp. */
function withoutJob(line: string, job: string | undefined): string {
  if (job === undefined || !line.startsWith(`${job}\t`)) return line;
  return line.slice(line.indexOf('\t', job.length + 1) + 1);
}
