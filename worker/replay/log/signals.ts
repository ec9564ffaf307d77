import type { FailureKind } from '../../../src/domain/triage.ts';

/** What a line of output can tell. Weights run from 1 to 10, and settle which kind wins where several show. */
export interface Signal {
  kind: FailureKind;
  weight: number;
  pattern: RegExp;
}

/** From this weight on, a line is a known tool's report. */
export const SPECIFIC = 6;
/** From this weight on, a line is worded as an error and does not merely mention one. */
export const ALARMING = 5;

function signal(kind: FailureKind, weight: number, ...patterns: RegExp[]): Signal {
  return { kind, weight, pattern: new RegExp(patterns.map(({ source }) => source).join('|')) };
}

/** Lines that look alarming and are not: passing tests, retries, advice, and wrappers that pass a status on. */
const NOISE = signal(
  'unknown',
  0,
  /^\s{0,40}(?:[✓✔√] |ok \d|ok {2}|PASS\b|--- (?:PASS|SKIP)|=== (?:RUN|CONT|PAUSE)|\(pass\))| \.\.\. (?:ok|ignored|skipped)\b/,
  / (?:PASSED|SKIPPED|XFAIL)\b|# TODO\b| problems? \(0 errors|^test result: ok|Failures: 0, Errors: 0|\.{3}(?:\(no files to check\))?(?:Passed|Skipped)$/,
  /^npm (?:WARN|warn|notice)|^##\[(?:warning|debug)\]|\b[Rr]etrying\b|^\+{1,4} (?:echo|\[|local|trap) /,
  /^npm (?:ERR!|error)(?:$| (?:code|errno|argv|node|npm|Linux|Darwin|Exit status|Failed at|This is|A complete|Test failed| {2}))/,
  /^\[ERROR\] ?(?:$|To see the full|Re-run Maven|For more information|\[Help|-> \[Help|After correcting| {2}mvn |Please refer)/,
  /Command failed with exit code|Process completed with exit code|^Done\. Your build|shell_session_update/,
  /^\s{0,8}(?:Downloading|Downloaded|Compiling|Checking|Installing|Fetching|Collecting|Unpacking|Using|Requirement already) \S+(?: v?\(?\d|$)/,
  /^(?:\[INFO\] )?Download(?:ing|ed)\b|^(?:remote: )?\w+ (?:objects|deltas): |^Progress \(|^Get:\d|\d% ?[[|]/,
).pattern;

const STACK_FRAME = /^\s{1,40}(?:at |from \S+:\d|# \S+:\d|File "|\d+: +(?:0x|\S+::))|^#\d+ \S+\(\d+\)/;
export const DEPENDENCY_PATH =
  /node_modules[\\/]|(?:site|dist)-packages|\/pkg\/mod\/|\.cargo[\\/]|\/rustc\/|\/gems\/|\bvendor\/|hostedtoolcache|\bnode:|^\/usr\/(?:local\/)?(?:lib|include|share|go)|\/lib\/python\d|\(internal\/|\bat (?:java|jdk|sun|scala|org\.(?:junit|gradle|apache\.maven|codehaus|springframework))\./;

/** What a CI runner writes when it fails itself. Each is a whole message, so output that quotes one does not match. */
export const RUNNER_FAULT = signal(
  'infrastructure',
  10,
  /^##\[error\]The (?:runner has received a shutdown signal|(?:self-)?hosted runner\b.{0,200} lost communication)/,
  /^(?:##\[error\]|Unhandled exception\. System\.IO\.IOException: )No space left on device : '/,
  /^##\[error\](?:Failed to download (?:archive|action) |Action '\S+' download has timed out)/,
  /^ERROR: Job failed \(system failure\)/,
);

/** The kinds in which a tool has judged the code. */
const VERDICT_KINDS: ReadonlySet<FailureKind> = new Set(['test', 'compile', 'type', 'lint', 'format']);
/** Below this weight, a signal's wording is shared by tools of several kinds. */
export const DECISIVE = 7;

export function isVerdict(signal: Signal | undefined): boolean {
  return signal !== undefined && signal.weight >= DECISIVE && VERDICT_KINDS.has(signal.kind);
}

/** The first entry that matches a line counts. */
const SIGNALS: readonly Signal[] = [
  RUNNER_FAULT,
  signal(
    'infrastructure',
    10,
    /runner has received a shutdown|lost communication with the server|No space left on device/,
  ),
  signal(
    'timeout',
    10,
    /has timed out after \d|exceeded the maximum (?:execution )?time|No output has been received in|Too long with no output/,
    /^panic: test timed out|execution took longer than|Build timed out|\b[Tt]ests timeout\b|^Timeout \(\d+ minutes\) reached/,
  ),
  signal(
    'crash',
    9.5,
    /Segmentation fault|\bSIG(?:SEGV|ABRT|BUS|ILL)\b|Fatal Python error|\(core dumped\)|(?:ERROR|WARNING): \w+Sanitizer/,
    /heap out of memory|^fatal error: (?:all goroutines|concurrent map|stack overflow)|has overflowed its stack/,
  ),
  signal(
    'format',
    9,
    /clang-formatted|[Ff]ormatting (?:violations|issues|differences)|format violations|(?:Code|\d) style issues?|[Ww]ould (?:be )?reformat/,
    /^Diff in \S|not (?:properly |correctly )?(?:formatted|`?gofmt`?-?ed)\b|incorrectly sorted|Formatter would have|[ (]prettier\/prettier\)?$/,
    /\b(?:[Rr]un|uses) [`'"]?(?:(?:yarn|npm run|pnpm|make) )?(?:prettier|gofmt|cargo fmt|black|mix format)\b|--check-formatted/,
  ),
  signal(
    'test',
    9,
    /^\s{0,40}(?:--- FAIL: |● (?!Console|Validation|Deprecation)|not ok \d|\[FAIL(?:ED)?\] |FAIL +(?:\[|\S+ > |in \())|^FAILED \S+::|^(?:FAIL|ERROR): \w+ \(/,
    /\.\.\. (?:FAILED|FAIL|ERROR|mismatch)$|\S > .{1,300} FAILED$|<<< (?:FAILURE|ERROR)!|\*\*\* FAILED \*\*\*|Failure\/Error:|^\[ {2}FAILED {2}\]/,
    /^\s{0,8}\d+\) (?:Failure:|Error:|test |\S+::\w)|^(?:Failure|Error):$|^#\s+Failed test|Test Case .{1,200} failed|^\s{0,4}Failed \S+ \[/,
    /^\s{0,8}[1-9]\d* failing\b|^test result: FAILED|Required test coverage|coverage threshold|\bTEST FAIL(?:URE|ED)\b|── (?:\d+\. )?Failure/,
    /^(?:Failure|Error) (?:->|→) |^\(fail\) |\*\*\*Failed|^The following tests FAILED|^Failed asserting that/,
    /^\s{0,40}\[-\] .{1,300}\dm?s\b|^={3,20}DIFF=|^_{3,80} (?:\w+\.)?test\S{1,300} _{3,80}$|^\S+ +(?:FAIL|ERROR)$| \[FAIL\]$/,
    /^=== FAIL: |^\s{0,4}✘ (?:\[fail\]|Test )|^\d\d:\d\d \+\d+.{1,300} \[E\]$|^\/\/\S+ +FAILED in |^ +FAILED +\S+ > |^Tests?(?: Suites| Files)?:? +[1-9]\d* failed/,
  ),
  signal(
    'infrastructure',
    8.5,
    /[Cc]onnection (?:reset by peer|timed out)|Could not resolve host|Temporary failure (?:in name|resolving)|dns error|no such host/,
    /\bE(?:CONNRESET|TIMEDOUT|AI_AGAIN|NOTFOUND)\b|TLS handshake timeout|i\/o timeout|Network is unreachable|socket hang up|Read timed out/,
    /\b50[234]:? \(?(?:Bad Gateway|Service (?:Temporarily )?Unavailable|Gateway Time)|429:? Too Many|rate limit exceeded|toomanyrequests/,
    /Failed to download (?:archive|action)|returned error: 5\d\d|remote end hung up|CUDA out of memory|Cannot allocate memory/,
    /Cannot connect to the Docker daemon|Bad credentials|Resource not accessible by integration|Hash Sum mismatch|\bOOMKilled: true/,
  ),
  signal(
    'type',
    8.3,
    /\berror TS\d+|\.pyi?:\d+(?::\d+)?:? (?:- )?error: |^Found \d+ errors? in \d+ files? \(checked|^Type error: |\.test-d\.ts\b.{0,8}$|^Error -{10,} \S+:\d|\.(?:vue|svelte|astro):\d+:\d+ - error/,
  ),
  signal(
    'lint',
    8.2,
    /:\d+:(?:\d+:)? (?:[A-Z]{1,4}\d{3,4}\b|[CWEF]: )|^\s{1,8}\d+:\d+ +error |✖ \d+ problems?|\boffenses? detected|\bSC\d{4}\b|^[A-Z]{1,4}\d{3,4} (?:\[\*\] )?[A-Z`]/,
    /-warnings-as-errors\]|-D clippy::|index\.html#\w+$|\.go:\d+(?::\d+)?: .{1,300} \([a-z]{4,20}\)$|\blint\/\w+\/\w+|\bMD\d{3}\b/,
    /[Cc]heckstyle (?:rule )?violations?|^ *\d+ \| ERROR +\||\w Violation: |^ERROR: \S+(?::\d+:\d+|\[\d+, \d+\])/,
    /^\s{0,8}(?:error|warning|info) • .{1,300} • \S+:\d+|\berror - \S+:\d+:\d+ - |^\d+:\d+ +Error: |^>> Issue: \[B\d+/,
  ),
  signal(
    'dependency',
    8,
    /Could not (?:find (?:artifact|a version|gem|compatible)|resolve (?:all |dependenc))|No matching (?:distribution|version)|Could NOT find/,
    /\bERESOLVE\b|ResolutionImpossible|version solving failed|No solution found|failed to select a version|unresolved dependency/,
    /ERR_PNPM_(?:OUTDATED|NO_MATCH|FETCH_404|LOCKFILE)|lock ?file .{0,80}needs to be updated|can only install packages when|npm (?:ERR!|error) 404/,
    /missing go\.sum entry|updates to go\.mod needed|no required module provides|unknown revision|Failed building wheel|changed significantly since/,
    /Unable to locate package|no installation candidate|(?:requirements|dependencies) could not be resolved|error occurred while installing|no package called/,
  ),
  signal(
    'compile',
    8,
    /[\w)]:\d+(?::\d+)?: (?:fatal )?[Ee]rror\b|^error\[E\d+\]|\berror (?:CS|C|LNK|MSB|FS)\d{4}|^\[(?:ERROR|error)\] \S+\.(?:java|scala|kt):|^e: \S+\.kt/,
    /\b(?:Syntax|Indentation|Compile)Error\b|COMPILATION ERROR|Fatal error compiling|undefined reference to|Undefined symbols|Parse error:/,
    /\[build failed\]|^! (?:LaTeX Error|Undefined control|Package \S+ Error|Missing )|^❌ +\/|\bsyntax error\b/,
  ),
  signal(
    'test',
    7,
    /Assertion(?:Failed)?Error|[Aa]ssertion .{0,60}failed|^\s{0,8}FAIL(?:ED)?\b(?!: \S+\.o(?:bj)?\b)|^ERROR \S+\.py\b|^_{3,80} \S.{0,300} _{3,80}$|^Fail(?:ures|ed tests|ed examples):/,
    /\b[1-9]\d* (?:tests? )?(?:failed|failures?)\b|Failures: [1-9]|There (?:was|were) \d+ (?:failure|error)|^rspec \.|^Result: FAIL/,
  ),
  signal(
    'dependency',
    7,
    /^make(?:\[\d+\])?: [\w.+-]+: No such file|: (?:command )?not found$|command not found|is not recognized as|No module named|Cannot find module|cannot load such file|Can't locate \S+ in @INC/,
  ),
  signal(
    'compile',
    6.5,
    /\.go:\d+:\d+: |could not compile|failed to run custom build|Compilation fail|^CMake Error|Failed to compile/,
  ),
  signal('crash', 6.5, /^\s{0,8}panic: |panicked at|^Exception in thread|PHP Fatal error|^Killed$|OutOfMemoryError/),
  signal(
    'unknown',
    7.5,
    /^E {2,}\S|^[\s>]{0,12}(?:\*\* \(|Caused by: )?[\w.:\\$]{0,120}\w(?:Error|Exception)(?:[:)]| \[| at |$)|^\s{0,12}Error: |^\* What went wrong/,
  ),
  signal(
    'unknown',
    6,
    /^\s{0,40}(?:[Ee]xpected|Received|[Aa]ctual|got|left|right)\b[^:]{0,12}:|^Traceback \(most|^##\[error\]|: \w+Failure$/,
  ),
  signal(
    'unknown',
    5,
    /^\s{0,40}(?:[✖✗✘×✕❌⨯]|\d{1,3}\) \S|\[?(?:error|ERROR|Error|fatal|FATAL)\b|[E!]:? \w)|\b(?:[Ee]rror|ERROR|fatal): |\b(?:FAILED|FAILURE|Failed)$|^diff --git/,
  ),
  signal(
    'unknown',
    3,
    /\b(?:[Ee]rrors?|ERRORS?|[Ff]ail(?:ed|ures?|s)?|FAIL\w*|[Cc]annot|[Cc]an't|[Cc]ould(?: not|n't)|[Uu]nable to|[Ii]nvalid|denied|[Mm]issing|undefined|[Uu]nexpected|not found|No such|does not|timed out|Abort\w*)(?![\w/-]|\.\w)/,
  ),
  signal('unknown', 2, /\b(?:[Ww]arning|WARN(?:ING)?)\b|\.[a-z]{1,5}:\d+/),
];

const ANY_SIGNAL = new RegExp(SIGNALS.map(({ pattern }) => pattern.source).join('|'));
const ANNOTATION = /^##\[error\](?=.)/;

/** What Docker, Compose, Turborepo, pnpm and the like put before each line of the program that they run. */
const RELAYED =
  /^(?:#\d+ \d+\.\d+ |\d+\.\d{1,3} (?=\D)|[\w@/.-]+ {1,30}\| |[\w@/.-]+(?::[a-z][\w-]*){1,3}: |[\w@.-]+\/[\w@/.-]+ [a-z][\w:-]*: |\[gw\d+\] (?:\[ *\d+%\] )?|\[\d+\] )/;

/** A line as the program itself printed it. */
export function messageOf(line: string): string {
  return line.replace(ANNOTATION, '').replace(RELAYED, '');
}

export function signalOf(line: string): Signal | undefined {
  const message = messageOf(line);
  const matches = (pattern: RegExp): boolean => pattern.test(message) || (message !== line && pattern.test(line));
  if (!matches(ANY_SIGNAL) || matches(NOISE)) return undefined;
  const first = SIGNALS.find(({ pattern }) => matches(pattern));
  if (first?.kind !== 'infrastructure' || first === RUNNER_FAULT) return first;
  // A compiler or an assertion may quote any words at all.
  return SIGNALS.find((signal) => isVerdict(signal) && matches(signal.pattern)) ?? first;
}

export function isNoise(line: string): boolean {
  return NOISE.test(line);
}

export function isDependencyFrame(line: string): boolean {
  return STACK_FRAME.test(line) && DEPENDENCY_PATH.test(line);
}

/** A line without the numbers in it, so that repeats of one message compare equal. */
export function shapeOf(line: string): string {
  return line.replace(ANNOTATION, '').replace(/\d+/g, '0').trim();
}
