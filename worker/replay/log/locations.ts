import type { Location } from '../../../src/domain/triage.ts';
import { DEPENDENCY_PATH, isDependencyFrame } from './signals.ts';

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

function repositoryPath(path: string): string {
  const slashed = path.replace(/\\+/g, '/').replace(/^\/{2,3}/, '/');
  return WORKSPACES.reduce((rest, prefix) => rest.replace(prefix, ''), slashed).replace(/^(?:\.\.?\/)+/, '');
}

function ownLocation(path: string | undefined, line: string | undefined): Location[] {
  if (!path || !Number(line) || DEPENDENCY_PATH.test(path.replaceAll('\\', '/'))) return [];
  return HOST.test(path.replace(/^\/{3}/, '/')) ? [] : [{ path: repositoryPath(path), line: Number(line) }];
}

/** The project's own files that the text points at: from the line `cause` on, then those printed before it. */
export function locationsIn(text: string, cause: string | undefined): Location[] {
  const lines = text.split('\n');
  let heading: string | undefined;
  const byLine = lines.map((line) => {
    if (isDependencyFrame(line)) return [];
    heading = FILE_HEADING.exec(line)?.[1] ?? heading;
    const named = [...line.matchAll(LOCATION)].flatMap(([, path, number]) => ownLocation(path, number));
    return [...ownLocation(heading, POSITION.exec(line)?.[1]), ...named];
  });
  const start = cause === undefined ? 0 : Math.max(0, lines.indexOf(cause));
  const ordered = [...byLine.slice(start), ...byLine.slice(0, start)].flat();
  const unique = new Map(ordered.map((location) => [`${location.path}:${location.line}`, location]));
  return [...unique.values()].slice(0, MOST_LOCATIONS);
}
