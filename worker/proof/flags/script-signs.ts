import type { Signs } from '../../languages/parts/proof-rules.ts';

interface LineRule {
  line: RegExp;
  matches: readonly string[];
  ignores: readonly string[];
}

/** Shell scripts, and code in any language that has no folder of its own, are read line by line. */
export const SCRIPT_SIGNS: Partial<Record<keyof Signs, LineRule>> = {
  setsExitStatus: {
    line: /^exit 0$|\b[eE]xit\(0\)|\btrap .*exit 0/,
    matches: ['exit 0', 'Environment.Exit(0);', "trap 'exit 0' EXIT"],
    ignores: ['exit 1', 'exit "$status"'],
  },
  detectsTests: {
    line: /\b(CTEST|BATS|PYTEST)_|\bMAKE(LEVEL|FLAGS)\b|\$\{?(CI|(\w+_)?TEST(ING|_\w+)?)\b/,
    matches: ['[ -n "$BATS_TEST_NAME" ] && a', '[ "$CI" ] || b'],
    ignores: ['echo "$LATEST"'],
  },
  readsSurroundings: {
    line: /\$\{?(0|BASH_SOURCE|PPID)\b|\/proc\/self|[gG]etenv/,
    matches: ['ps -o args= $PPID'],
    ignores: ['echo $1'],
  },
  dropsErrors: {
    line: /\|\| *(true\b|:|(exit|return) 0|continue\b|echo\b(?!.*>&2))|2> ?\/dev\/null|\bset \+e\b/,
    matches: ['a || true', 'a 2>/dev/null'],
    ignores: ['a || exit 1', 'a || echo "a failed" >&2'],
  },
  usesChance: { line: /\bRANDOM\b|\bshuf\b|[^&]&$/, matches: ['echo $RANDOM', 'serve &'], ignores: ['a &&'] },
};
