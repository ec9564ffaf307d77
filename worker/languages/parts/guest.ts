import { SCRATCH } from '../../../sandbox/sandbox.ts';

/** Where a sandbox has each `worker/languages/NAME/guest/`, at the same relative path. */
export const GUEST_ROOT = `${SCRATCH}/guest`;

/** The path in the sandbox of a file in the `guest/` folder of a language, or of `parts`. */
export function guestFile(folder: string, name: string): string {
  return `${GUEST_ROOT}/${folder}/guest/${name}`;
}
