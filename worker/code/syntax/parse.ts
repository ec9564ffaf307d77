import bash from '@ast-grep/lang-bash';
import { type DynamicLangRegistrations, parse, registerDynamicLanguage, type SgNode } from '@ast-grep/napi';

const libraries: DynamicLangRegistrations = { bash };
let registered = false;

/** ast-grep takes its extra parsers once for the whole process, so each is added on import, before any is used. */
export function addParser(name: string, library: DynamicLangRegistrations[string]): void {
  if (registered) throw new Error(`The parser for ${name} comes too late: another has already been used.`);
  libraries[name] = library;
}

export function parseWith(parser: string, text: string): SgNode {
  if (!registered) registerDynamicLanguage(libraries);
  registered = true;
  return parse(parser, text).root();
}
