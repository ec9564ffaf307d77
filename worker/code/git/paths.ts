const ESCAPES: Readonly<Record<string, string>> = { a: '\x07', b: '\b', t: '\t', n: '\n', v: '\v', f: '\f', r: '\r' };

/** A path as git's plumbing reads it on a line: any byte can be spelled, in ASCII alone. */
export function quotePath(path: Uint8Array | string): string {
  const bytes = Buffer.from(path).toString('latin1');
  return `"${bytes.replace(/[^ -~]|["\\]/g, (byte) => `\\${byte.charCodeAt(0).toString(8).padStart(3, '0')}`)}"`;
}

/** The bytes of a path as git prints it, quoted or not. */
export function unquotePath(printed: string): Buffer {
  if (!printed.startsWith('"')) return Buffer.from(printed);
  const bytes = printed
    .slice(1, -1)
    .replace(/\\([0-7]{3}|.)/g, (_, code: string) =>
      code.length === 3 ? String.fromCharCode(Number.parseInt(code, 8)) : (ESCAPES[code] ?? code),
    );
  return Buffer.from(bytes, 'latin1');
}

/** Whether a tree may hold this path: inside the checkout, and not `.git` as any file system spells it. */
export function isTreePath(path: string): boolean {
  const plain = path.replace(/\p{Cf}/gu, '');
  if (plain.includes('\0') || plain.split('/').some((part) => /^\.{0,2}$/.test(part))) return false;
  return !plain.split(/[/\\]/).some((part) => /^(\.git|git~1)[. ]*(:|$)/i.test(part));
}
