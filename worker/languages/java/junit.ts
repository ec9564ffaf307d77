import path from 'node:path/posix';
import { CHECKOUT, type Sandbox } from '../../../sandbox/sandbox.ts';
import { distinct, keptOptions, type OptionRules, selectorsOf } from '../parts/command-line.ts';
import { parseJunitXml } from '../parts/junit-xml.ts';
import type { Entry } from '../parts/report.ts';
import type { Runner } from '../parts/runner.ts';

const MAX_REPORT_BYTES = 64 * 2 ** 20;

interface BuildTool {
  name: string;
  /** Captures the program and its arguments in a step's script. */
  commandLine: RegExp;
  /** Captures the module's folder in a report's path. */
  reportPath: RegExp;
  options: OptionRules;
  /** The arguments that run these tests, each given as `Class#method` or `Class`. */
  select(tests: readonly string[]): string[];
}

async function sourceOf(sandbox: Sandbox, module: string, className: string): Promise<string | undefined> {
  const stem = className.replace(/\$.*/, '').replaceAll('.', '/');
  for (const file of [`java/${stem}.java`, `kotlin/${stem}.kt`].map((name) => `${module}/src/test/${name}`)) {
    if (await sandbox.readFile(file)) return file;
  }
  return undefined;
}

async function readEntries(sandbox: Sandbox, reportFile: string, module: string): Promise<Entry[]> {
  const cases = parseJunitXml(String((await sandbox.readFile(reportFile, MAX_REPORT_BYTES)) ?? ''));
  const file = await sourceOf(sandbox, module, path.basename(reportFile, '.xml').replace(/^TEST-/, ''));
  return cases.map(({ name, className = '', status, message, durationMs }) => {
    // A display name or a parameter's number is no method, and then the whole class runs.
    const method = /^(\w+)($|[([])/.exec(name)?.[1];
    const selector = method ? `${className}#${method}` : className;
    const unit = path.relative(CHECKOUT, module) || '.';
    return {
      titles: [className, name],
      name: `${className}.${name}`,
      file,
      unit,
      selector,
      status,
      message,
      durationMs,
    };
  });
}

/** These tools fix where their reports go, so the reports are those in the checkout that the step itself wrote. */
function junitRunner(tool: BuildTool): Runner {
  return {
    name: tool.name,
    focus({ program, args }, targets) {
      const tests = selectorsOf(targets);
      if (program.length === 0 || tests.length === 0) return [];
      return [[...program, ...keptOptions(args, tool.options), ...tool.select(tests)]];
    },
    async collect({ sandbox, step, written }) {
      const entries: Entry[] = [];
      for (const file of written.toSorted()) {
        const module = tool.reportPath.exec(file)?.[1];
        if (module) entries.push(...(await readEntries(sandbox, file, module)));
      }
      if (entries.length === 0) return [];
      // Anything that a shell would interpret leaves the command line unknown, and the whole step is run instead.
      const [, program, args = ''] = tool.commandLine.exec(step.run.trim()) ?? [];
      const start = { program: distinct([program]), args: args.split(' ').filter(Boolean), env: step.env };
      // The tool compiles by itself, so nothing that the step wrote counts as coming before it.
      return [{ runner: tool.name, ...start, cwd: path.join(CHECKOUT, step.cwd), time: 0, entries, ended: true }];
    },
  };
}

export const maven = junitRunner({
  name: 'maven',
  commandLine: /^(mvn|\.\/mvnw)( [\w =:,./@!+-]*)$/,
  reportPath: /^(.*)\/target\/(?:surefire|failsafe)-reports\/TEST-[^/]*\.xml$/,
  options: {
    flags: /^(-[BqeoUVXN]|-(ntp|am|amd|fae)|-[DPT].+|--(batch-mode|quiet|offline|errors|show-version|also-make))$/,
    dropped: /^-Dtest$/,
  },
  select: (tests) => [
    'test',
    `-Dtest=${tests.join(',')}`,
    '-Dsurefire.failIfNoSpecifiedTests=false',
    '-DfailIfNoTests=false',
  ],
});

export const gradle = junitRunner({
  name: 'gradle',
  commandLine: /^(gradle|\.\/gradlew)( [\w =:,./@!+-]*)$/,
  reportPath: /^(.*)\/build\/test-results\/[^/]+\/TEST-[^/]*\.xml$/,
  options: {
    flags: /^(-[qisS]|-[DP].+|--(offline|info|quiet|stacktrace|continue|parallel|daemon))$/,
    dropped: /^--(tests|scan|build-cache)$/,
  },
  select: (tests) => [
    '--no-build-cache',
    '--continue',
    'cleanTest',
    'test',
    ...tests.flatMap((test) => ['--tests', test.replace('#', '.')]),
  ],
});
