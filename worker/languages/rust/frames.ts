import type { FrameFormat } from '../parts/frames.ts';

export const frames: FrameFormat = {
  forms: [/\bat (?<path>[^\s():]+\.rs):(?<line>\d+)/],
  nameAbove: /^\s*\d+: (?:.*::)?(?<name>\w+)\s*$/,
  foreignPaths: /(^|\/)\.cargo\/|^\/rustc\//,
};
