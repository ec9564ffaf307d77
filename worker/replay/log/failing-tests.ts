import { messageOf } from './signals.ts';

const MOST_TESTS = 500;

/** One line that names a failed test; the first group is the name. */
const NAMED: Record<string, RegExp> = {
  pytest: /^(?:FAILED|ERROR) (\S+::[^\s[]+(?:\[.*?\](?= - |$))?)/,
  'pytest, verbose': /^(\S+::\S+) (?:FAILED|ERROR)\b/,
  'pytest, collection': /^ERROR (\S+\.py)(?: - |$)/,
  unittest: /^(?:FAIL|ERROR): (\w+ \([\w.]+\))/,
  'Python, fatal error': /^ {2}File "[^"]+", line \d+ in (test_\w+)$/,
  Jest: /^\s*● (?!Console$|Test suite failed|Validation|Deprecation)(.+)/,
  Vitest: /^\s*FAIL +(\S.{0,300}? > .+)/,
  TAP: /^\s*not ok \d+ (?:- )?(?!.*# (?:TODO|SKIP))(.+)/,
  'node:test': /^\s*✖ (.+) \([\d.]+ms\)$/,
  Bun: /^\(fail\) (.+?)(?: \[[\d.]+ms\])?$/,
  AVA: /^\s*✘ \[fail\]: (.+)/,
  Deno: /^(?!test )\s*(\S.*) \.\.\. FAILED \(\d\w+\)$/,
  Karma: /^\s*\w[\w ]* [\d.]+ \([^)]+\) (?!Executed)(.+) FAILED$/,
  Dart: /^\d\d:\d\d \+\d+(?: [~-]\d+)*: (.+) \[E\]$/,
  Pest: /^ +FAILED +(\S+ > .+?)(?: {2,}\w*)?$/,
  Bazel: /^(\/\/\S+) +(?:FAILED|TIMEOUT) in /,
  'Swift Testing': /^✘ Test (?!run )(.+) failed after/,
  Playwright: /^\s*\d+\) (\[[\w -]+\] › [^─]+)/,
  Go: /^\s*--- FAIL: (\S+)/,
  gotestsum: /^=== FAIL: \S+ (Test\S+)/,
  Ginkgo: /^\s*\[(?:FAIL|Fail)\] (.+)/,
  Cargo: /^test (\S+(?: - .+)?) \.\.\. FAILED$/,
  nextest: /^\s*(?:FAIL|SIG[A-Z]+|TIMEOUT) \[[ \d.]+s\] (?:\([ \d/]+\) )?(.+)/,
  Gradle: /^(\S.{0,300}? > .+) FAILED$/,
  Surefire: /^(?:\[ERROR\] )?(?!Tests run)(\S+) (?: |-- )Time elapsed: .{0,40}<<< (?:FAILURE|ERROR)!/,
  ScalaTest: /^(?:\[info\] )?\s*- (.+) \*\*\* FAILED \*\*\*/,
  'clojure.test': /^(?:FAIL|ERROR) in \(([^)]+)\)/,
  RSpec: /^rspec \S+ # (.+)/,
  Minitest: /^([\w:]+#test_\S+?)(?: \[\S+\])?:$/,
  PHPUnit: /^\d+\) ([\w\\]+::\w+)/,
  ExUnit: /^\s*\d+\) ((?:doc)?test .+ \([\w.]+\))$/,
  'Test::More': /^#\s+Failed test '(.+)'/,
  XCTest: /^Test Case '(.+)' failed/,
  '.NET': /^\s{0,4}Failed (\S.*) \[[<\d][\w .]*\]$/,
  GoogleTest: /^\[ {2}FAILED {2}\] ([\w/]+\.[\w/]+)/,
  CTest: /^\s*\d+ - (\S+) \((?:Failed|SEGFAULT|Timeout|\w+ aborted)\)/,
  testthat: /── (?:\d+\. )?(?:Failure|Error)(?: \([^)]+\))?: ([^─]+)/,
  'shell harnesses': /\[([\w./-]+)[^\]]{0,20}\] TEST FAIL/,
};

/** After "N failing", Mocha spreads each title over indented lines, the last of which ends in a colon. */
function mochaTests(lines: string[]): string[] {
  const summary = lines.findIndex((line) => /^\s*\d+ failing$/.test(line));
  if (summary < 0) return [];
  return lines.flatMap((line, index) => {
    if (index < summary || !/^ {1,4}\d+\) /.test(line)) return [];
    const title = lines.slice(index, index + 10).map((part) => part.trim());
    const end = title.findIndex((part) => part.endsWith(':'));
    return end < 0
      ? []
      : [
          title
            .slice(0, end + 1)
            .join(' ')
            .replace(/^\d+\) |:$/g, ''),
        ];
  });
}

/** These name a test less fully than the lines above, and count only where a log has none of those. */
const ALSO_NAMED: Record<string, RegExp> = {
  'pytest, heading': /^_{1,80} (?:ERROR at \w+ of )?((?:\w+\.)*test\w*(?:\[.*\])?) _{1,80}$/,
  'Surefire, summary': /^\[ERROR\] {3}(\w+\.\w+)(?::\d+|->| »| )/,
  'Jest and Vitest, list': /^\s+[✕×] (.+?)(?: \(?\d+ ?m?s\)?)?$/,
  'a file that failed whole': /^\s*FAIL +(\S+\.[cm]?[jt]sx?)(?: |$)/,
};

function namesIn(lines: string[], table: Record<string, RegExp>): string[] {
  const patterns = Object.values(table);
  return lines.flatMap((line) => patterns.flatMap((pattern) => pattern.exec(line)?.[1]?.trim() || []));
}

export function failingTestsIn(output: string[]): string[] {
  const lines = output.map(messageOf);
  const named = [...namesIn(lines, NAMED), ...mochaTests(lines)];
  return [...new Set(named.length > 0 ? named : namesIn(lines, ALSO_NAMED))].slice(0, MOST_TESTS);
}
