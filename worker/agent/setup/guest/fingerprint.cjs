// Reads paths as JSON and prints each file's git object id, or null. The checkout's own git is the job's to change.
const { createHash } = require('node:crypto');
const fs = require('node:fs');

/** @param {string} file @param {string} algorithm @returns {string | null} */
function idOf(file, algorithm) {
  try {
    const bytes = fs.lstatSync(file).isSymbolicLink() ? fs.readlinkSync(file, 'buffer') : fs.readFileSync(file);
    return createHash(algorithm).update(`blob ${bytes.length}\0`).update(bytes).digest('hex');
  } catch {
    return null;
  }
}

const { paths, algorithm } = JSON.parse(fs.readFileSync(0, 'utf8'));
process.stdout.write(JSON.stringify(paths.map((file) => idOf(file, algorithm))));
