import type { Location } from '../../src/domain/triage.ts';
import { DEPENDENCY_PATH } from './signals.ts';

const MOST_LOCATIONS = 30;
const PATH = String.raw`(?<![\w.@~+/\\-])((?:[A-Za-z]:(?=[\\/]))?[\w.@~+/\\-]{1,300}\.[A-Za-z]\w{0,6})`;
/** `a.c:1`, `a.ts(1,2)`, `A.java:[1,2]`, `"a.py", line 1`, `a.pl line 1` and `a.php on line 1`. */
const LOCATION = new RegExp(String.raw`${PATH}(?::\[?|\((?=\d+[,)])|", line | (?:on )?line )(\d{1,7})\b`, 'g');
/** ESLint and its like name the file once, then give a position a line. */
const FILE_HEADING = new RegExp(String.raw`^\s*${PATH}(?::\d+:\d+)?$`);
const POSITION = /^\s+(?:[✖⚠] +)?(\d+):\d+ {2}/;
const HOST = /^\/\/|\.(?:com|org|net|io|dev|local|internal|example|invalid)$/;

/** Where CI systems put the checkout. */
const WORKSPACES = [
  /^(?:\/home\/runner\/_?work|\/Users\/runner\/work|\/__w|[A-Z]:\/a)\/[^/]+\/[^/]+\//,
  /^\/(?:home|Users)\/travis\/(?:build|gopath\/src\/[^/]+)\/[^/]+\/[^/]+\//,
  /^\/(?:github\/workspace|workspace|home\/circleci\/[^/]+|builds\/[^/]+\/[^/]+)\//,
  /^.*\/execroot\/[^/]+\//,
];

export function repositoryPath(path: string): string {
  const slashed = path.replace(/\\+/g, '/').replace(/^\/{2,3}/, '/');
  return WORKSPACES.reduce((rest, prefix) => rest.replace(prefix, ''), slashed).replace(/^(?:\.\.?\/)+/, '');
}

/** The project's own files that the text points at, in the order given. */
export function locationsIn(text: string): Location[] {
  const found = new Map<string, Location>();
  function add(path: string | undefined, line: string | undefined): void {
    if (!path || !Number(line) || DEPENDENCY_PATH.test(path.replaceAll('\\', '/'))) return;
    if (HOST.test(path.replace(/^\/{3}/, '/'))) return;
    const location = { path: repositoryPath(path), line: Number(line) };
    found.set(`${location.path}:${location.line}`, location);
  }
  let heading: string | undefined;
  for (const line of text.split('\n')) {
    if (/^\s+at /.test(line) && DEPENDENCY_PATH.test(line)) continue;
    heading = FILE_HEADING.exec(line)?.[1] ?? heading;
    add(heading, POSITION.exec(line)?.[1]);
    for (const [, path, number] of line.matchAll(LOCATION)) add(path, number);
  }
  return [...found.values()].slice(0, MOST_LOCATIONS);
}
