// @ts-check
// Wraps `bun test` and `deno test`, which take no reporter of ours but can write JUnit XML.
const { spawnSync } = require('node:child_process');
const path = require('node:path');
const { runChild } = require('../../../parts/guest/child.cjs');
const { claim } = require('../../../parts/guest/report.cjs');

const [program = '', , ...args] = process.argv.slice(2);
const name = path.basename(program);
const report = claim(`${name} test`, [name, 'test'], args);
const file = `${report.file}.xml`;

const option = name === 'bun' ? '--reporter-outfile' : '--junit-path';
const knowsOption = spawnSync(program, ['test', '--help']).output.join().includes(option);
// The project's own report must still be written.
const isFree = !args.some((word) => word.startsWith(name === 'bun' ? '--reporter' : option));
const added = knowsOption && isFree ? [...(name === 'bun' ? ['--reporter=junit'] : []), `${option}=${file}`] : [];
runChild(program, ['test', ...added, ...args], {}).then(({ signal }) => signal || report.end());
