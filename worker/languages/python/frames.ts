import type { FrameFormat } from '../parts/frames.ts';

export const frames: FrameFormat = {
  forms: [/File "(?<path>[^"]+)", line (?<line>\d+)(?:,? in (?<name>\S+))?/],
  foreignPaths: /(^|\/)((site|dist)-packages|lib\/python[\d.]+t?)\//,
  noise: /^ {2}File "(?:\/|<frozen).*\n(?: {4}.*\n)*/gm,
  isOutermostFirst: (report) => !report.includes('most recent call first'),
};
