import type { Fixers } from '../parts/fixers.ts';

export const fixers: Fixers = {
  checks: [
    [/\b(ruff format|black|isort)\b/, (line) => line.replace(/ (--check(-only)?|--diff|-c)\b/g, '')],
    [/\bruff (?!format)/, (line) => `${line.replace(/ --(no-fix|diff)\b/g, '')} --fix`],
  ],
  lockfiles: { 'uv.lock': 'uv lock', 'poetry.lock': 'poetry lock --no-update || poetry lock' },
};
