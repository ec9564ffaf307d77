import { readdirSync, readFileSync, writeFileSync } from 'node:fs';

for (const name of readdirSync('src')) {
  const file = `src/${name}`;
  const text = readFileSync(file, 'utf8');
  const formatted = `${text.replaceAll('\t', '  ').replace(/ +$/gm, '').trimEnd()}\n`;
  if (formatted === text) continue;
  if (process.argv.includes('--write')) {
    writeFileSync(file, formatted);
  } else {
    console.error(`Would reformat: ${file}`);
    process.exitCode = 1;
  }
}
