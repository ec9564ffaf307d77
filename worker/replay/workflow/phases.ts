import type { Step } from '../../../src/domain/plan.ts';
import { type ShellCommand, splitCommands } from '../../code/shell/commands.ts';

/** What a script seems to do, which only chooses what is cached: a whole job runs every step whatever this says. From the least to the most telling. */
const PURPOSES = ['incidental', 'install', 'unclear', 'build', 'check'] as const;
export type Purpose = (typeof PURPOSES)[number];

const SYSTEM_PACKAGES =
  /^(?:apt(?:-get|-key)?|add-apt-repository|apt-add-repository|dpkg|yum|dnf|apk|brew|choco|snap|pacman|sysctl)\b/;
const PIP = String.raw`^(?:\S*python[\d.]* -\w*m ?|uv |\S*/)?pip[\d.]* (?:-\S+ )*`;

/** The first rule that fits decides. */
const RULES: [Purpose, RegExp][] = [
  ['check', /^(?:git (?:--no-pager )?diff\b.*--(?:exit-code|quiet)|diff |test -z )/],
  ['incidental', /^\S+(?: -m \S+)? (?:--version|-version|version|-vV|-VV?)$|^(?:node|npm|yarn|pnpm) -v$/],
  [
    'incidental',
    /^(?:$|(?:echo|printf|cd|pushd|popd|ls|pwd|cat|set|export|unset|mkdir|cp|mv|rm|ln|chmod|chown|touch|sed|awk|grep|jq|tee|tr|cut|head|tail|sort|tar|unzip|which|command|printenv|uname|nproc|lscpu|df|free|sleep|true|exit|fi|done|esac|for|case|test|git|gpg|ccache|sccache|locale-gen|:|\[\[?|\})(?: |$))/,
  ],
  [
    'incidental',
    /^(?:go env|(?:npm|yarn|pnpm|poetry) (?:config|ls|list|why|cache|store|env)|cargo tree|uv (?:tree|pip (?:list|freeze))|pip3? (?:list|freeze|cache)|(?:source|\.) \S*activate|cmake -E )/,
  ],
  ['install', new RegExp(`${PIP}install (?:\\S+ )*?(?:-e|--editable)[ =]`)],
  // These copy the project's own code out of the checkout, so a patch would not reach the copy.
  [
    'build',
    new RegExp(`${PIP}install (?:\\S+ )*?(?<!-[rc] )["']?(?:\\.(?:[[\\s"']|$)|\\.?\\./|\\S*\\.(?:whl|tar\\.gz)|dist/)`),
  ],
  [
    'build',
    /^(?:uv sync.*--no-editable|cargo install.*--path|go install (?!.*@)|(?:npm|pnpm|yarn) (?:i|install|add) .*\.tgz)|\b(?:tox\b.*--notest|nox\b.*--install-only)/,
  ],
  ['install', new RegExp(`${PIP}(?:install|uninstall|sync)\\b`)],
  [
    'install',
    /^(?:npm|pnpm|yarn|bun|deno)(?: -\S+)* (?:ci|i|install|clean-install|add|remove|rm|uninstall|up|update|upgrade|set|fetch|workspaces focus)(?: |$)|^yarn(?: --(?!cwd)\S+)*$/,
  ],
  [
    'install',
    /^(?:\S*python[\d.]* -\w*m )?(?:corepack|rustup (?!run)|nvm|venv|virtualenv|pipx install|uv (?:sync|venv|python|tool install)|(?:poetry|pdm|pipenv|bundle|composer|gem|conda|mamba) (?:install|sync|update|self)|go (?:mod download|get|install)|cargo (?:\+\S+ )?(?:fetch|install|binstall|update|generate-lockfile)|dotnet restore|curl|wget)\b/,
  ],
  ['install', /\b(?:playwright|cypress) install|dependency:(?:go-offline|resolve)|^(?:ba)?sh(?: -s.*| -)?$/],
  ['install', SYSTEM_PACKAGES],
  ['install', /^(?:(?:ba)?sh )?\S*\/(?:install|setup|bootstrap)[\w.-]*(?: |$)/],
  ['build', /^(?:\S*\/configure|go build|cargo (?:\+\S+ )?build)\b/],
  ['check', /^(?:npm|pnpm|yarn|bun|make)(?: run)? format\b/],
  [
    'build',
    /^\S*mvnw? .*-D(?:skipTests|maven\.test\.skip)(?!=false)|^\S*gradlew? .*-x test|^cargo .*--no-run|^cmake (?!.*(?:--target|-t) (?:test|check))|^meson (?:setup|compile)/,
  ],
  ['check', /^\S*mvnw? .*\b(?:verify|install|package)\b|^\S*gradlew? .*\bbuild\b/],
  [
    'check',
    /(?<![a-z])(?:py|c|unit|vi|next|doc|dist)?(?:tests?|check|lint)(?![a-z])|\b(?:jest|mocha|tox|nox|eslint|ruff|mypy|pyright|flake8|clippy|vet|typecheck|prettier|(?:go)?fmt|pre-commit|coverage|rspec)\b/i,
  ],
  ['build', /\b(?:build|compile|assemble|generate|codegen|configure|autoreconf|autogen|tsc|make|ninja|develop)\b/],
];

const INSTALL_WORDS = /(?<![a-z])(?:install|dependencies|deps|set.?up|bootstrap)(?![a-z])/i;

/** `called` is the text of the repository's scripts that the step runs. */
export function purposeOf(script: string, name = '', called = ''): Purpose {
  const purpose = mostTelling(splitCommands(script).map(purposeOfCommand));
  if (purpose !== 'unclear' && purpose !== 'install') return purpose;
  if (purpose === 'unclear' && !INSTALL_WORDS.test(name)) {
    if (/\b(?:tests?|check|lint|verify)\b/i.test(name)) return 'check';
    return /\b(?:build|compile)\b/i.test(name) ? 'build' : 'unclear';
  }
  const compiles = splitCommands(called).some((command) => purposeOfCommand(command) === 'build');
  return compiles || (purpose === 'unclear' && /build|compile/i.test(name)) ? 'build' : 'install';
}

/** Phases never go backwards, so running the install steps, then the builds, then the checks keeps the job's order. */
export function assignPhases(purposes: Purpose[]): Step['phase'][] {
  const firstOf = (wanted: (purpose: Purpose) => boolean): number =>
    purposes.some(wanted) ? purposes.findIndex(wanted) : purposes.length;
  const lastTelling = purposes.findLastIndex((purpose) => purpose !== 'incidental');
  // A job with no evident check is judged by the last thing that it does.
  const checksFrom = Math.min(
    firstOf((purpose) => purpose === 'check'),
    Math.max(lastTelling, 0),
  );
  const preparation = Math.min(
    checksFrom,
    firstOf((purpose) => purpose === 'build' || purpose === 'unclear'),
  );
  const buildsFrom = purposes.slice(0, preparation).lastIndexOf('install') + 1;
  return purposes.map((_purpose, index) => {
    if (index < buildsFrom) return 'install';
    return index < checksFrom ? 'build' : 'check';
  });
}

function purposeOfCommand({ bare }: ShellCommand): Purpose {
  const purpose = RULES.find(([, pattern]) => pattern.test(bare))?.[0];
  return purpose ?? (/^\S*\//.test(bare) && INSTALL_WORDS.test(bare.split(' ')[0] ?? '') ? 'install' : 'unclear');
}

function mostTelling(purposes: Purpose[]): Purpose {
  return PURPOSES.findLast((purpose) => purposes.includes(purpose)) ?? 'incidental';
}
