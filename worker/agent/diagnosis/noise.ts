const VARIES_BY_RUN = [
  /\d[\d.]{0,20} ?(?:[mµn]?s|sec\w*)\b/,
  /duration_ms\W+[\d.]+/,
  /(?:\d{4}-\d\d-\d\d[T ])?\d\d:\d\d:[\d.]+/,
  /0x[\da-f]+/,
  /\/(?:tmp|scratch)\/\S+/,
];
const NOISE = new RegExp(VARIES_BY_RUN.map((pattern) => pattern.source).join('|'), 'gi');

/** Output less what differs between two runs of one command: durations, clock times, addresses and temporary names. */
export function withoutNoise(output: string): string {
  return output.replace(NOISE, '');
}
