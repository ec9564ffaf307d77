/** How a language's programs print a stack. */
export interface FrameFormat {
  /** Each reads one line into the groups `path`, `line` and `name`, and `owner` for a dotted class name. */
  forms: readonly RegExp[];
  /** Reads the group `name` from the line above a frame, where the function is printed apart from its place. */
  nameAbove?: RegExp;
  /** Paths of its runtime and of installed dependencies. */
  foreignPaths?: RegExp;
  /** Frames that say nothing of the project, each with its line's end. It has the flags `g` and `m`. */
  noise?: RegExp;
  /** Whether this report lists the innermost frame last. */
  isOutermostFirst?(report: string): boolean;
}
