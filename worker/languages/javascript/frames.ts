import type { FrameFormat } from '../parts/frames.ts';

export const frames: FrameFormat = {
  forms: [
    /\bat (?:async |new )?(?:(?<name>[^\s(]+)(?: \[as \w+\])? \()?(?:file:\/\/)?(?<path>[^\s():]+\.\w+):(?<line>\d+)/,
  ],
  foreignPaths: /(^|\/)node_modules\//,
  noise: /^[ \t]*(at |❯ ).*(node:|node_modules\/|\/scratch\/|\(<anonymous>\)).*\n?/gm,
};
