import type { InstallScripts } from '../../sandbox/sandbox.ts';
import { shellQuote } from '../../src/domain/text.ts';
import { guestFile } from './parts/guest.ts';
import { defaultHome } from './parts/toolchain.ts';

function forShell(folder: string, name: string, ...words: string[]): string {
  return `#!/bin/sh\nexec ${[guestFile(folder, name), ...words].map(shellQuote).join(' ')} "$@"\n`;
}

function forPython(folder: string, name: string): string {
  return `#!/usr/bin/env python3\nimport runpy\nrunpy.run_path("${guestFile(folder, name)}", run_name="__main__")\n`;
}

/** The makers' own scripts download from hosts that are no registry, and take no date. Each of these calls a guest file. */
export const INSTALL_SCRIPTS: InstallScripts = {
  uv: (version) => forShell('python', 'install-uv.sh', version),
  poetry: () => forPython('python', 'install_poetry.py'),
  rustup: () => forShell('rust', 'rustup-init.sh', `${defaultHome('rust')}/bin`),
  bun: () => forShell('javascript', 'install-bun.sh'),
  deno: () => forShell('javascript', 'install-deno.sh'),
};
