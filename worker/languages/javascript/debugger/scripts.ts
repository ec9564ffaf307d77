import type { Debugger } from 'node:inspector';
import path from 'node:path/posix';
import { AnyMap, eachMapping, LEAST_UPPER_BOUND, originalPositionFor, type TraceMap } from '@jridgewell/trace-mapping';
import type { Sandbox } from '../../../../sandbox/sandbox.ts';
import { absolute } from '../../parts/source-paths.ts';

const LARGEST_MAP_BYTES = 32 * 2 ** 20;

/** A place in a source file. Lines count from 1 and columns from 0. */
export interface Position {
  file: string;
  line: number;
  column: number;
}

/** Code as V8 runs it, which may have been compiled from other files. */
export interface Script {
  id: string;
  file: string;
  map?: TraceMap;
}

export function fileOf(url: string): string {
  return url.startsWith('file://') ? decodeURIComponent(new URL(url).pathname) : url;
}

async function readMap(sandbox: Sandbox, file: string, url: string): Promise<TraceMap> {
  const inline = /^data:[^,]*;base64,/.exec(url);
  if (inline) return new AnyMap(Buffer.from(url.slice(inline[0].length), 'base64').toString(), file);
  const mapFile = path.resolve(path.dirname(file), fileOf(url));
  return new AnyMap(String(await sandbox.readFile(mapFile, LARGEST_MAP_BYTES)), mapFile);
}

/** A script whose source map cannot be read stands for itself. */
export async function loadScript(sandbox: Sandbox, parsed: Debugger.ScriptParsedEventDataType): Promise<Script> {
  const file = fileOf(parsed.url);
  const map = parsed.sourceMapURL
    ? await readMap(sandbox, file, parsed.sourceMapURL).catch(() => undefined)
    : undefined;
  return { id: parsed.scriptId, file, map };
}

/** Null in code that the compiler added. */
export function toSource({ file, map }: Script, { lineNumber, columnNumber = 0 }: Debugger.Location): Position | null {
  const generated = { line: lineNumber + 1, column: Math.max(columnNumber, 0) };
  if (!map) return { file, ...generated };
  const before = originalPositionFor(map, generated);
  const found = before.source === null ? originalPositionFor(map, { ...generated, bias: LEAST_UPPER_BOUND }) : before;
  return found.source === null ? null : { file: fileOf(found.source), line: found.line, column: found.column };
}

/** Where a source line begins in the script, or the next line that has code. Null when it is not from that file. */
export function toGenerated({ id, file, map }: Script, source: string, line: number): Debugger.Location | null {
  const wanted = absolute(source);
  if (!map) return file === wanted ? { scriptId: id, lineNumber: line - 1, columnNumber: 0 } : null;
  const sources = new Set(map.resolvedSources.filter((each) => fileOf(each) === wanted));
  if (sources.size === 0) return null;
  let location: Debugger.Location | null = null;
  let nearest = Infinity;
  eachMapping(map, (mapping) => {
    if (mapping.source === null || !sources.has(mapping.source)) return;
    if (mapping.originalLine < line || mapping.originalLine >= nearest) return;
    nearest = mapping.originalLine;
    location = { scriptId: id, lineNumber: mapping.generatedLine - 1, columnNumber: mapping.generatedColumn };
  });
  return location;
}
