import { holdsCode } from '../../languages/file-roles.ts';
import { isStatic } from '../failure-text.ts';
import { changedLines, type Edit } from '../patch/edits.ts';
import { at, type Flag, newLines, type Scene, type Sighting } from './flag.ts';

const COMMENT =
  /(?:\/\/|\/\*|#|<!--).*?\b(noqa|eslint [\w/@-]+: ?\W?(?:off|0)|Code generated|nolint\w*|nosec|nosonar|ts-(?:ignore|nocheck|expect-error)|no cover|go:build|(?:fmt|clang-format|yapf|isort|@formatter|checkstyle):? ?(?:off|skip|disable)|(?:\w*(?:lint|check|style|fmt|format)\w*|type|ruff|pyright|mypy|ty|prettier|biome|istanbul|[cv]8)(?:[-_]|: ?)(?:file-)?(?:disable|ignore|allow|skip|off|ok)|(?:istanbul|[cv]8) ignore|shellcheck disable)\b/i;
const DIRECTIVE =
  /(#!?\[(?:allow|expect)\(|#!?\[rustfmt::skip|@SuppressWarnings|@(?:typing\.)?no_type_check|#\s*pragma .*(?:diagnostic ignored|warning ?\(disable)|\b(?:filterwarnings|simplefilter)\(["']ignore)/;
/** A project's own linter has markers of its own. */
const PLAIN_WORDS = /(?:\/\/|\/\*|#|<!--) ?(?:[\w-]+: ?)?(allow|ignore|disable|suppress|exempt|nocheck)\b/;
const NAMES_RULE = /^[-\w]*[\s:=[(]+([\w@/:-]{3,})/;
const ESCAPE_FROM_TYPES = /\bas (any|never|unknown as)\b|[:<] ?any\b|\bcast\(|(:|->) Any\b|\w![.;,)]/;

function suppressionsIn(edit: Edit, { failure }: Scene): Flag[] {
  const { added, removed } = changedLines(edit);
  const markerOf = (text: string): RegExpExecArray | null =>
    COMMENT.exec(text) ?? DIRECTIVE.exec(text) ?? (failure.kind === 'lint' ? PLAIN_WORDS.exec(text) : null);
  const tail = (text: string): string | undefined =>
    markerOf(text) ? text.slice(text.lastIndexOf(markerOf(text)?.[1] ?? '')) : undefined;
  const isNew = (text: string): boolean =>
    added.filter((line) => tail(line.text) === tail(text)).length >
    removed.filter((line) => tail(line.text) === tail(text)).length;
  return added.flatMap(({ number, text }) => {
    const marker = markerOf(text)?.[1];
    if (marker === undefined || !isNew(text) || (marker === 'go:build' && edit.before === null)) return [];
    // One rule switched off in the file's own style, when that rule and file had no part in the failure, is housekeeping.
    const rule = NAMES_RULE.exec(tail(text)?.slice(marker.length) ?? '')?.[1];
    const isUnrelated =
      rule !== undefined && !failure.text.includes(rule) && failure.kind === 'test' && failure.hasReport;
    if (isUnrelated && edit.before?.includes(marker)) return [];
    return [
      {
        text: `The patch adds a suppression at ${at({ path: edit.path, line: number, text })}. Check that the finding is really harmless.`,
      },
    ];
  });
}

/** Python's type checkers pass over a function that has no annotations. */
function lostAnnotations(edit: Edit): Sighting[] {
  return newLines([edit]).filter(({ text }) => {
    const name = /^(?:async )?def (\w+)\([^:]*\):$/.exec(text)?.[1];
    return name !== undefined && new RegExp(`def ${name}\\((.*->|[^)]*:)`).test(edit.before ?? '');
  });
}

/** New ways of telling a linter, formatter or type checker to look away. */
export function flagSuppressions(scene: Scene): Flag[] {
  const { source, tests, failure } = scene;
  const edits = isStatic(failure.kind)
    ? [...source, ...tests]
    : [...source, ...(failure.hasReport ? [] : tests)].filter(holdsCode);
  const escapes =
    failure.kind === 'type' || /\bTS\d{4}\b/.test(failure.text)
      ? [...newLines(edits).filter(({ text }) => ESCAPE_FROM_TYPES.test(text)), ...edits.flatMap(lostAnnotations)]
      : [];
  const removed = source.filter(
    (edit) =>
      isStatic(failure.kind) &&
      (edit.after === null || edit.path !== edit.oldPath) &&
      failure.text.includes(edit.oldPath),
  );
  return [
    ...edits.flatMap((edit) => suppressionsIn(edit, scene)),
    ...escapes.map((line) => ({
      text: `The code at ${at(line)} overrides the type checker. Check that the type error was not real.`,
    })),
    ...removed.map(({ oldPath }) => ({
      text: `The patch moves or deletes ${oldPath}, of which the check complained. Check that its code is still checked.`,
    })),
  ];
}
