// npm's `prepare`: compiles the source.
import { execFileSync } from 'node:child_process';
import { existsSync } from 'node:fs';

const COMPILER = 'node_modules/.bin/tsc';

// For `npm install --global GIT_URL`, npm hands `--global` on to its temporary clone, which then gets no dependencies.
if (!existsSync(COMPILER)) {
  const options = ['--global=false', '--prefix=.', '--include=dev', '--ignore-scripts', '--no-audit', '--no-fund'];
  execFileSync('npm', ['ci', ...options], { stdio: 'inherit' });
}
execFileSync(COMPILER, ['--noCheck'], { stdio: 'inherit' });
