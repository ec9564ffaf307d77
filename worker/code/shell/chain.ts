import type { SgNode } from '@ast-grep/napi';
import { parseWith } from '../syntax/parse.ts';
import { kindOf } from '../syntax/source.ts';

/** These change the shell for the commands that follow. */
const SETS_UP_SHELL = /^(cd|pushd|popd|source|\.|set|shopt|trap|eval|exec|umask|ulimit|alias|exit)$/;

function linksIn(node: SgNode): string[] | null {
  const kind = kindOf(node);
  if (kind === 'comment' || /^(&&|;)$/.test(node.text())) return [];
  if (kind === 'program' || kind === 'list') {
    const parts = node.children().map(linksIn);
    return parts.every((part) => part !== null) ? parts.flat() : null;
  }
  if (kind === 'redirected_statement') {
    const body = node.field('body');
    return body && linksIn(body)?.length === 1 ? [node.text()] : null;
  }
  if (kind === 'command') return SETS_UP_SHELL.test(node.field('name')?.text() ?? '') ? null : [node.text()];
  return kind === 'pipeline' || kind === 'negated_command' || kind === 'subshell' ? [node.text()] : null;
}

/** The commands that a script runs one after another, or the script whole where they could not be run apart. */
export function splitChain(script: string): string[] {
  const links = linksIn(parseWith('bash', script));
  return links && links.length > 1 ? links : [script];
}
