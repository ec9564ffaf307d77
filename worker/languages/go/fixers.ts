import type { Fixers } from '../parts/fixers.ts';

/** Go's formatters exit with 0 whatever they find, so a check wraps them in a test or a pipe. */
function goFormatter(line: string): string {
  const [, program, given = ''] = /\b(gofmt|gofumpt|goimports)( -[^|)`>"]*)/.exec(line) ?? [];
  const words = given.replace(/ -[ldw]\b| 2$/g, '').trimEnd();
  const isPlain = /^( -\S+)*( [\w.][\w.*/-]*)+$/.test(words);
  return `${program} -w${isPlain ? words : `${/^( -s)?/.exec(words)?.[0]} .`}`;
}

export const fixers: Fixers = {
  checks: [
    [/(^|[ /])golangci-lint run( |$)/, (line) => `${line} --fix`],
    [/\b(gofmt|gofumpt|goimports) -/, goFormatter],
    [/\bgo mod tidy\b/, (line) => line.replace(' -diff', '')],
  ],
  lockfiles: { 'go.mod': 'go mod tidy' },
};
