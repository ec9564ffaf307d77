/** The files that a language's tools give a meaning to. Each pattern is tried on the path, so `(^|/)` starts a name. */
export interface FileNames {
  /** Tests, beyond the folders and names that all languages share. */
  test?: RegExp;
  /** These decide which tests run and what counts as a failure. */
  runner?: RegExp;
  lint?: RegExp;
  build?: RegExp;
  /** These list dependencies, and hold tools' settings too. */
  manifest?: RegExp;
  lockfile?: RegExp;
  /** A new file here would be loaded in place of one of the check's own tools. */
  shadowsTool?: RegExp;
}
