import { type ShellCommand, splitCommands } from './shell-commands.ts';

const VERB = '(?:publish|deploy|release|upload)';
const ARGUMENTS = String.raw`(?: \S+){0,40}?`;

/** Programs, and the arguments with which each sends something out. */
const PUBLISHERS: [program: string, argument: string][] = [
  ['npm|pnpm|yarn|bun|deno|jsr|lerna|changeset|vsce|ovsx|pkg-pr-new', 'publish|unpublish|dist-tag|deprecate'],
  ['twine|setup\\.py|conan|anaconda|cabal|sentry-cli|datadog-ci', 'upload|register'],
  ['uv|poetry|hatch|flit|pdm|rye|maturin|cargo|dart|flutter|wasm-pack|buf|mix|ko', 'publish|upload|yank|hex\\.publish'],
  [
    'git|docker|podman|buildah|helm|gem|nuget|oras|crane|pod|cachix|buf|docker-compose',
    'push|--push|login|\\S*push=true',
  ],
  ['mvnw?', '(?!-)\\S*deploy(?:-file)?|release:\\w+|\\S*publish\\S*|coveralls:report|\\S*sonar|jib:build'],
  [
    'gradlew?|sbt|mill',
    '\\S*(?:publish(?!\\w*Local)|upload|deploy|sonar|coveralls)\\w*|:?(?:ci-)?release|jib|closeAnd\\w+',
  ],
  ['gh', '(?:release|pr|issue|gist) (?:create|upload|edit|delete|merge|comment|close|review)|workflow run'],
  ['gh api', '-[fF]|--(?:raw-)?field|--input|(?:-X ?|--method[ =])(?:POST|PUT|PATCH|DELETE)'],
  [
    'aws|gsutil|gcloud|az|azcopy|rclone|s3cmd',
    'cp|sync|copy|put|rsync|deploy|upload\\S*|put-\\S+|update-\\S+|create-\\S+|submit',
  ],
  ['kubectl|terraform|tofu|pulumi|helm', 'apply|destroy|up|upgrade|rollout'],
  [
    'netlify(?:-cli)?|firebase|wrangler|fly|flyctl|serverless|sls|cdk|sam|mike|mkdocs|docusaurus|eas',
    '(?:gh-)?deploy|publish',
  ],
  ['goreleaser|cargo|jreleaser', '(?<=(?:goreleaser|cargo|jreleaser) )(?:full-)?release'],
  ['smokeshow|codecovcli|bencher|nx|turbo', '(?:do-)?upload\\S*|deploy|publish'],
  ['rsync|scp', '\\S+:\\S*'],
];
const PUBLISHER = new RegExp(
  PUBLISHERS.map(
    ([program, argument]) => `(?<![\\w-])(?:${program})(?:@\\S+)?${ARGUMENTS} (?:${argument})(?![\\w/.-])`,
  ).join('|'),
);
const RUNNER = String.raw`^(?:(?:npx|bunx|uvx|pipx run|uv run|poetry run|pnpm(?: exec| dlx)?|yarn|python3? -m)(?: -\S+)* |\S*/)?`;
const SENDER = new RegExp(
  `${RUNNER}(?:codecov(?:cli)?|(?:go|c)overalls|semantic-release|release-it|release-please|gh-pages|ghp-import|vercel|surge|chromatic|sonar-scanner|cosign|fastlane|sftp|ssh)(?:@\\S+)?(?: |$)`,
);
const TASK =
  /^(?:(?:npm|pnpm|yarn|bun)(?: -\S+)*(?: run)?|make|just|task|rake|nox -s|tox(?: run)? -e)(?: -\S+)* (?:\w+[:_-])?(?:publish|deploy|upload|push|coveralls|codecov|(?<!(?:make|just|[:_-]) ?)release)(?:[:_-][\w:-]+)?(?: |$)/;
const SCRIPT = new RegExp(
  `^(?:(?:bash|sh|node|python3?|tsx) )?(?=\\S*[./])(?:\\S*/)?(?:\\w+[_-])?(?:${VERB}|push)(?:[_-][\\w-]+)?(?:\\.\\w+)?(?: |$)`,
);
const HTTP_WRITE =
  /\b(?:curl|wget)\b.* (?:-T|--upload-file|-F|--form|-d|--json|--data\S*|--post-\S+|(?:-X ?|--request )(?:POST|PUT|PATCH|DELETE))(?: |$)/;
const ONLY_LOOKS = /--dry-?run(?![=\w-])|--snapshot\b|--skip[=-]publish|^git stash\b|\blocalhost\b|127\.0\.0\.1/;
const CHECKS_IT = /^\S*(?: run)? ?\S*(?:test|check|verify|lint|build|prepare)[:_-]\S*(?: |$)/;

/** Whether a command deploys, publishes, pushes or uploads. `scripts` are those of package.json. */
function publishes({ bare, text }: ShellCommand, scripts: Record<string, string> = {}): boolean {
  const inner = [...text.matchAll(/[$<]\(([^()]*)\)|`([^`]*)`/g)].map((match) => match[1] ?? match[2] ?? '');
  const fedToShell = /^(?:(?:ba)?sh|eval)\b/.test(bare) && /(?:<<.*\n|["'])([\s\S]*?)["']?$/.exec(text)?.[1];
  if (fedToShell) inner.push(fedToShell);
  if (inner.some((script) => splitCommands(script).some((command) => publishes(command)))) return true;
  if (/^(?:echo|printf|grep|cat)\b/.test(bare) || ONLY_LOOKS.test(bare)) return false;
  if (PUBLISHER.test(bare) || SENDER.test(bare) || HTTP_WRITE.test(bare)) return true;
  if (/^(?:curl|wget)\b.*(?:codecov\.io\/bash|coverage\.codacy\.com)/.test(bare)) return true;
  if (!CHECKS_IT.test(bare) && (TASK.test(bare) || SCRIPT.test(bare))) return true;
  const [, name = ''] = /^(?:npm|pnpm|yarn|bun)(?: run)? (?!test)(\S+)/.exec(bare) ?? [];
  const { [name]: script, ...others } = scripts;
  return typeof script === 'string' && splitCommands(script).some((command) => publishes(command, others));
}

/** Whether a step's name says that it sends something out, whatever its script looks like. */
export function namedAsPublishing(name: string): boolean {
  return /^(?:publish|deploy|upload|push)\b/i.test(name) && !/dry.?run|local/i.test(name);
}

/** Replaces the commands that publish with `true`, which keeps the script's structure. */
export function withoutPublishing(
  script: string,
  scripts: Record<string, string>,
): { script: string; removed: string[] } {
  const commands = splitCommands(script).filter((command) => publishes(command, scripts));
  const kept = commands.reduceRight(
    (rest, { start, text }) => `${rest.slice(0, start)}true${rest.slice(start + text.length)}`,
    script,
  );
  return { script: kept, removed: commands.map(({ bare, text }) => bare || text) };
}
