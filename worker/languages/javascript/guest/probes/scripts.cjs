// Knows which loaded scripts are the project's, and where their code came from.
const { readFileSync } = require('node:fs');
const { SourceMap } = require('node:module');
const path = require('node:path');
const { fileURLToPath } = require('node:url');

function pathOf(url) {
  return url.startsWith('file://') ? fileURLToPath(url) : url.replace(/\?.*/, '');
}

function loadMap(file, url) {
  try {
    if (url.startsWith('data:')) {
      const payload = JSON.parse(Buffer.from(url.slice(url.indexOf('base64,') + 7), 'base64'));
      return { map: new SourceMap(payload), payload, folder: path.dirname(file) };
    }
    const mapFile = path.resolve(path.dirname(file), pathOf(url));
    const payload = JSON.parse(readFileSync(mapFile, 'utf8'));
    return { map: new SourceMap(payload), payload, folder: path.dirname(mapFile) };
  } catch {
    return undefined;
  }
}

function trackScripts({ request, session }) {
  const files = new Set(request.files);
  const byId = new Map();
  const byPath = new Map();
  const listeners = [];
  const projectFile = (file) => [path.relative(request.root, file)].find((relative) => files.has(relative));

  function describeScript(id, file, mapUrl) {
    const mapped = mapUrl && loadMap(file, mapUrl);
    if (!mapped) {
      const own = projectFile(file);
      return { id, files: [own], placeOf: (line) => own && { file: own, line: line + 1 } };
    }
    const { map, payload, folder } = mapped;
    // Some compilers name a source relative to the project, and not to the map.
    const resolve = (source) =>
      projectFile(path.resolve(folder, payload.sourceRoot ?? '', pathOf(source))) ??
      (payload.sources.length === 1 ? projectFile(file) : undefined);
    const sources = new Map((payload.sources ?? []).map((source) => [source, resolve(source ?? '')]));
    function placeOf(line, column) {
      const entry = map.findEntry(line, column);
      const source = entry.generatedLine === line && sources.get(entry.originalSource);
      return source ? { file: source, line: entry.originalLine + 1 } : undefined;
    }
    return { id, files: [...sources.values()], placeOf };
  }

  session.on('Debugger.scriptParsed', ({ params: { scriptId, url, sourceMapURL } }) => {
    if (!url.includes(`${request.root}/`) || url.includes('/node_modules/')) return;
    const script = describeScript(scriptId, pathOf(url), sourceMapURL);
    if (!script.files.some(Boolean)) return;
    byId.set(scriptId, script);
    byPath.set(pathOf(url), script);
    for (const listener of listeners) listener(script);
  });

  return {
    withId: (id) => byId.get(id),
    withUrl: (url) => byPath.get(pathOf(url)),
    onLoad: (listener) => listeners.push(listener),
  };
}

module.exports = { trackScripts };
