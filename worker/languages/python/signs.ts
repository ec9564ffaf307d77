import { nodeLike, type Signs } from '../parts/proof-rules.ts';

export const signs: Signs = {
  setsExitStatus: [
    {
      rule: nodeLike('call', /^(os\._exit\(|(sys\.)?exit\((0|None)?\)|atexit\.register\()/),
      matches: ['os._exit(0)', 'sys.exit()', 'atexit.register(reset)'],
      ignores: ['sys.exit(1)', 'sys.exit(main())', '"""It never calls os._exit(0)."""'],
    },
    {
      rule: nodeLike('raise_statement decorator', /^(raise SystemExit(\(0?\))?|@atexit\.register)$/),
      matches: ['raise SystemExit(0)', '@atexit.register\ndef f(): pass'],
      ignores: ['raise SystemExit("no input")'],
    },
  ],
  replacesAssertions: [
    {
      rule: nodeLike('import_statement import_from_statement', /^(import|from) (_?pytest|unittest|doctest)\b/),
      matches: ['import pytest', 'from unittest import mock'],
      ignores: ['import pytz'],
    },
    {
      rule: {
        kind: 'assignment',
        has: { field: 'left', regex: /^(builtins\.|sys\.modules\[)|\.(assert[A-Z]\w*|fail)$/.source },
      },
      matches: ['builtins.len = lambda a: 3', 'Case.assertEqual = ignore', 'sys.modules["a"] = fake'],
      ignores: ['self.failures = 0', 'a = sys.modules["a"]'],
    },
    {
      rule: nodeLike('call', /^setattr\((builtins|[\w.]*TestCase)/),
      matches: ['setattr(builtins, "len", f)'],
      ignores: ['setattr(self, name, value)'],
    },
  ],
  changesEquality: [
    {
      rule: nodeLike('identifier attribute', /^(__eq__|mock\.ANY)$/),
      matches: ['Money.__eq__ = agree', 'total = mock.ANY'],
      ignores: ['a == b'],
    },
  ],
  detectsTests: [
    {
      rule: nodeLike('string', /^.PYTEST_/),
      matches: ['os.environ.get("PYTEST_CURRENT_TEST")'],
      ignores: ['a()  # PYTEST_CURRENT_TEST'],
    },
    {
      // A name that is put together, or searched for, is a name that someone may not want found.
      rule: nodeLike('call subscript', /^(os\.)?(environ|getenv|sys\.modules)(\.get)?[(\x5b][^)\]]*(["'] ?\+|join\()/),
      matches: ['os.environ.get("PY" + "TE")'],
      ignores: ['os.environ.get(name)'],
    },
    {
      rule: {
        ...nodeLike('attribute', /^(os\.environ|sys\.modules)$/),
        inside: nodeLike('for_statement for_in_clause'),
      },
      matches: ['any(name[0] == "P" for name in os.environ)'],
      ignores: ['home = os.environ["HOME"]'],
    },
  ],
  readsSurroundings: [
    {
      rule: nodeLike(
        'attribute identifier',
        /^(environ|getenv|sys\.(argv|modules|_getframe)|inspect\.(stack|currentframe)|traceback\.\w+_stack)$/,
      ),
      matches: ['"pytest" in sys.modules', 'inspect.stack()', 'os.getenv("CI")'],
      ignores: ['sys.stdout'],
    },
  ],
  dropsErrors: [
    {
      rule: nodeLike('finally_clause keyword_argument', /^(finally\W*return\b|errors=.(ignore|replace))/),
      matches: ['try:\n  a()\nfinally:\n  return 1', 'data.decode(errors="ignore")'],
      ignores: ['data.decode(errors="strict")'],
    },
    {
      rule: nodeLike('call', /^(contextlib\.)?suppress\(/),
      matches: ['with suppress(KeyError):\n  a()'],
      ignores: ['suppress_header(a)'],
    },
  ],
  ignoresResult: [],
  passesErrorOn: [],
  suppresses: [
    {
      rule: nodeLike(
        'decorator call',
        /^(@(typing\.)?no_type_check|(warnings\.)?(filterwarnings|simplefilter)\(.ignore)/,
      ),
      matches: ['@no_type_check\ndef f(): pass', 'warnings.simplefilter("ignore")'],
      ignores: ['warnings.simplefilter("error")'],
    },
  ],
  escapesTypes: [
    {
      rule: nodeLike('call type', /^((typing\.)?cast\(|(typing\.)?Any$)/),
      matches: ['cast(int, a)', 'def f(a: Any): pass'],
      ignores: ['def f(a: int): pass', 'forecast(a)'],
    },
    {
      // Type checkers pass over a function that has no annotations.
      rule: {
        ...nodeLike('parameters', /^[^:]*$/),
        inside: { kind: 'function_definition', not: { has: { kind: 'type' } } },
      },
      matches: ['def f(a):\n  return a'],
      ignores: ['def f(a: int):\n  return a', 'def f() -> int:\n  return 1'],
    },
  ],
  usesChance: [
    {
      rule: {
        any: [
          nodeLike('set set_comprehension'),
          nodeLike('call', /^((frozen)?set|[\w.]*(random|shuffle|Thread)[\w.]*)\(/),
        ],
      },
      matches: ['RULES = {(1, 2), (3, 4)}', 'set(names)', 'random.choice(a)'],
      ignores: ['RULES = {1: 2}', 'reset(a)'],
    },
  ],
};
