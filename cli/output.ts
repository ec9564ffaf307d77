export const EXIT = { hoped: 0, other: 1, wrongCall: 2 } as const;

export interface OutputOptions {
  json?: boolean;
}

export interface CommandOutput {
  json: unknown;
  text: string;
  /** Whether this is the result that the caller hoped for. */
  ok: boolean;
}

/** Repository text and logs must not be able to drive the reader's terminal. */
function printable(text: string): string {
  return text.replace(/[^\P{Cc}\n\t]/gu, '');
}

/** Writes a command's result to standard output and sets the exit status. */
export function finish(options: OutputOptions, { json, text, ok }: CommandOutput): void {
  console.log(options.json ? JSON.stringify(json, null, 2) : printable(text));
  process.exitCode = ok ? EXIT.hoped : EXIT.other;
}

export function progress(line: string): void {
  console.error(printable(line));
}
