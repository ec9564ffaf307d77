import type { FrameFormat } from '../parts/frames.ts';

export const frames: FrameFormat = {
  forms: [/^\s*(?<path>[^\s:]+\.\w+):(?<line>\d+)(?:\s*$| \+0x)/],
  nameAbove: /^\s*\S*\.(?<name>\w+)\(.*\)\s*$/,
  foreignPaths: /(^|\/)pkg\/mod\/|^\/(usr|opt)\/(.*\/)?go\/(.*\/)?src\//,
};
