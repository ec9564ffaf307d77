/** Small logs, written for these tests, in the framing of each CI system. */
export function step(script: string, output: string[], exitCode = 1): string[] {
  const ending = exitCode === 0 ? [] : [`##[error]Process completed with exit code ${exitCode}.`];
  return [`##[group]Run ${script}`, script, 'shell: /usr/bin/bash -e {0}', '##[endgroup]', ...output, ...ending];
}

export function job(...steps: string[][]): string {
  const lines = [...steps.flat(), 'Post job cleanup.', 'Cleaning up orphan processes'];
  return lines.map((line) => `2025-03-04T05:06:07.1234567Z ${line}\n`).join('');
}

export function travisCommand(command: string, output: string[], exitCode?: number): string {
  const ending = exitCode === undefined ? '' : `\x1b[31;1mThe command "${command}" exited with ${exitCode}.\x1b[0m\r\n`;
  const body = output.map((line) => `${line}\r\n`).join('');
  return `travis_time:start:0a\r\x1b[0K$ ${command}\r\n${body}travis_time:end:0a:start=1,finish=2\r\x1b[0K${ending}`;
}

export function chatter(count: number): string[] {
  return Array.from({ length: count }, (_, n) => `built target part_${n} for the shop's back office`);
}

export async function* inChunks(bytes: Uint8Array, size: number): AsyncGenerator<Uint8Array> {
  for (let at = 0; at < bytes.length; at += size) yield bytes.subarray(at, at + size);
}
