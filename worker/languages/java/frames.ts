import type { FrameFormat } from '../parts/frames.ts';

export const frames: FrameFormat = {
  forms: [
    /\bat (?:[\w.@-]*\/)*(?<owner>[\w$.]+)\.(?<name>[\w$<>]+)\((?<path>[\w$]+\.(?:java|kt|scala)):(?<line>\d+)\)/,
  ],
};
