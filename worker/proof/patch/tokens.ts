const TOKEN = /"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'|\d[\w.]*|[\w$]+|\S/g;

/** Code as its words and signs, so that layout and the choice of quotes make no difference. */
export function tokensOf(code: string | null): string[] {
  return (code?.match(TOKEN) ?? []).map((token) => token.replace(/^'(.*)'$/, '"$1"'));
}

export function isName(token: string): boolean {
  return /^[a-z_$]/i.test(token);
}

/** Drops from `after` one item for each equal item of `before`, so that moved code does not count as new. */
export function surplus<Item>(
  before: readonly string[],
  after: readonly Item[],
  keyOf: (item: Item) => string,
): Item[] {
  const spare = new Map<string, number>();
  for (const key of before) spare.set(key, (spare.get(key) ?? 0) + 1);
  return after.filter((item) => {
    const left = spare.get(keyOf(item)) ?? 0;
    spare.set(keyOf(item), left - 1);
    return left <= 0;
  });
}
