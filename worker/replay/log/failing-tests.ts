const MOST_TESTS = 500;

/** One line that names a failed test; the first group is the name. */
const NAMED: Record<string, RegExp> = {
  pytest: /^(?:FAILED|ERROR) (\S+::[^\s[]+(?:\[.*?\](?= - |$))?)/,
  'pytest, verbose': /^(\S+::\S+) (?:FAILED|ERROR)\b/,
  unittest: /^(?:FAIL|ERROR): (\w+ \([\w.]+\))/,
  'Python, fatal error': /^ {2}File "[^"]+", line \d+ in (test_\w+)$/,
  Jest: /^\s*● (?!Console$|Test suite failed|Validation|Deprecation)(.+)/,
  Vitest: /^\s*FAIL +(\S.{0,300}? > .+)/,
  TAP: /^\s*not ok \d+ (?:- )?(?!.*# (?:TODO|SKIP))(.+)/,
  'node:test': /^\s*✖ (.+) \([\d.]+ms\)$/,
  Bun: /^\(fail\) (.+?)(?: \[[\d.]+ms\])?$/,
  Playwright: /^\s*\d+\) (\[[\w -]+\] › [^─]+)/,
  Go: /^\s*--- FAIL: (\S+)/,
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

export function failingTestsIn(lines: string[]): string[] {
  const patterns = Object.values(NAMED);
  const named = lines.flatMap((line) => patterns.flatMap((pattern) => pattern.exec(line)?.[1]?.trim() || []));
  return [...new Set([...named, ...mochaTests(lines)])].slice(0, MOST_TESTS);
}
