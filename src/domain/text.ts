/** Shortens text to at most `limit` characters, keeping both ends and saying how much is missing. */
export function clip(text: string, limit: number): string {
  if (text.length <= limit) return text;
  const marker = (cut: number): string => `\n[… ${cut} characters cut …]\n`;
  const kept = limit - marker(text.length).length;
  if (kept <= 0) return text.slice(0, limit).toWellFormed();
  const head = Math.ceil(kept / 2);
  return (text.slice(0, head) + marker(text.length - kept) + text.slice(text.length - (kept - head))).toWellFormed();
}

/** Puts text on one line of at most `limit` characters. */
export function oneLine(text: string, limit: number): string {
  const line = text.replace(/\s+/g, ' ').trim();
  return line.length <= limit ? line : `${line.slice(0, limit - 1).toWellFormed()}…`;
}

export function plural(count: number, noun: string): string {
  return `${count.toLocaleString('en-US')} ${noun}${count === 1 ? '' : 's'}`;
}

/** Names the first few items and counts the rest. */
export function listSome(items: readonly string[], most = 5): string {
  const shown = items.slice(0, most).join(', ');
  return items.length > most ? `${shown} and ${items.length - most} more` : shown;
}

export function shellQuote(word: string): string {
  return /^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", `'\\''`)}'`;
}
