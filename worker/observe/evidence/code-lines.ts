/** Guesses from one line's text, in any language. */

export function isComment(line: string): boolean {
  return /^\s*(\/\/|\/?\*|#(?!\w+\()|>>>)/.test(line);
}

export function isDefinition(line: string): boolean {
  return (
    !isComment(line) && /\b(function|def|class|func|fn|struct|interface|type|impl)\b|^\s*[\w$#]+\(.*\{$/.test(line)
  );
}
