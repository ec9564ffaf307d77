import { createRequire } from 'node:module';
import path from 'node:path';

const root = path.dirname(createRequire(import.meta.url).resolve('agent-fix/package.json'));

/** Locates a file that ships uncompiled, such as a prompt, from the sources and from `dist/` alike. */
export function packageFile(relativePath: string): string {
  return path.join(root, relativePath);
}
