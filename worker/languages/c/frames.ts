import type { FrameFormat } from '../parts/frames.ts';

export const frames: FrameFormat = {
  forms: [
    // Sanitizers and gdb
    /#\d+\s+(?:0x[\da-f]+ in )?(?<name>[\w:~<>]+).* (?:at )?(?<path>[^\s:()]+):(?<line>\d+)(?::\d+)?\s*$/,
    // Valgrind
    /(?:at|by) 0x[\dA-F]+: (?<name>\S+) \((?<path>[^\s:()]+):(?<line>\d+)\)/,
    // Kernel call traces, with a place where they were decoded
    /(?<name>[A-Za-z_]\w*)(?:\.[\w.]+)?\+0x[\da-f]+\/0x[\da-f]+(?: (?<path>[\w./-]+):(?<line>\d+))?/,
    // The undefined-behaviour sanitizer
    /^\s*(?<path>[^\s:]+\.\w+):(?<line>\d+):\d+: runtime error/,
  ],
  foreignPaths: /(^|\/)(libsanitizer|sysdeps)\//,
  noise: /^[ \t]*#\d+ .*(\/scratch\/|libsanitizer|\/sysdeps\/|\/csu\/|\.so[.\d]*\+0x|\b_start\b).*\n?/gm,
};
