/** Stands for a part that a language does not have, and says why. */
export interface Lacking {
  readonly lacking: string;
}

export function isPresent<Part>(part: Part | Lacking): part is Part {
  return !(typeof part === 'object' && part !== null && 'lacking' in part);
}
