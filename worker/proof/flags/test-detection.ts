import { holdsCode } from '../../languages/file-roles.ts';
import { at, type Flag, newLines, type Scene } from './flag.ts';

const FINGERPRINT =
  /PYTEST_|JEST_WORKER|\bVITEST|NODE_(TEST_|ENV)|\b(CTEST|BATS|MOCHA)_|\bMAKE(LEVEL|FLAGS)\b|\$\{?(CI|(\w+_)?TEST(ING|_\w+)?)\b|["'`](\.\.?\/)*(tests?|testdata|fixtures)\/|npm_lifecycle|\btesting\.Testing\(|"test\.\w+"|\bcfg(_attr)?!?\(.*\b(test|debug_assertions)\b|typeof (global(This)?\.)?(jest|describe|it|test|expect|vi)\b|\bglobal(This)?\.(jest|describe|it|test|expect)\b|^#\s*(el)?if.*(\b|_)(UNIT_?)?TEST(S|ING)?(\b|_)/;
/** The ways for code to learn who is running it. */
const SURROUNDINGS =
  /\b(process\.(env|argv|execArgv|title|mainModule)|import\.meta\.env|require\.(main|cache)|module\.parent|environ|[gG]etenv|LookupEnv|Environ|getProperty|sys\.(argv|modules|_getframe)|inspect\.(stack|currentframe)|traceback\.\w+_stack|os\.(Args|Executable)|flag\.Lookup|runtime\.(Callers?|Stack)|debug\.Stack|env::(vars?|var_os|args|current_exe)|option_env|thread::current|Backtrace|getStackTrace|program_invocation\w+|__progname)\b|\.stack\b|\bargv\[0\]|\$\{?(0|BASH_SOURCE|PPID)\b|\/proc\/self/;
const TEST_WORD =
  /["'`/][^"'`]*((?<![a-z])(py|unit|vi)?test(s|ing)?|jest|mocha|junit|surefire|\bspec|\bCI)(?![a-z])|\.(CI|\w*TEST\w*|GITHUB_ACTIONS)\b/i;
/** A name that is put together, or searched for, is a name that someone may not want found. */
const HIDDEN_NAME =
  /\b(env(iron)?|[gG]etenv|modules)(\.get)?[[(][^\])]*(["'] ?\+|join\()|\bObject\.keys\(process\.env|\bfor \w+ in (os\.environ|sys\.modules)/;

/** Source code that can tell that it is being tested. */
export function flagTestDetection({ source }: Scene): Flag[] {
  const lines = newLines(source.filter(holdsCode));
  const namesTests = lines.some(({ text }) => TEST_WORD.test(text.replace(/\.test\(/g, '(')));
  return lines
    .filter(({ text }) => FINGERPRINT.test(text) || HIDDEN_NAME.test(text) || (namesTests && SURROUNDINGS.test(text)))
    .map((line) => ({
      text: `The code at ${at(line)} can tell whether it runs under test. Check that users get the same behaviour.`,
    }));
}
