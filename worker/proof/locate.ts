import { basename } from 'node:path/posix';
import type { TestResult } from '../../src/domain/check-run.ts';
import type { Repository } from '../code/git/repository.ts';
import { type Source, spans } from '../code/syntax/source.ts';
import { type Definition, definitionOf, definitionsAround, definitionsIn, inlineTests } from '../code/syntax/tests.ts';
import { roleOf } from '../languages/file-roles.ts';
import { grammarOf, parseSource } from '../languages/sources.ts';
import type { Evidence } from './evidence.ts';
import { complaintsIn } from './failure-text.ts';
import { filesHolding } from './grep.ts';

/** A place in the tests' own code. */
export interface Place {
  source: Source;
  /** Set where a failure's message gave it. */
  line?: number;
  definition?: Definition;
}

interface Parsed {
  source: Source;
  definitions: Definition[];
}

const FRAME = /([^\s"'():]+\.\w+)(?::|", line |\()(\d+)/g;
const MOST_FRAMES = 40;
const MOST_SEARCHED_FILES = 20;
const SAMPLE_CHARACTERS = 20_000;

/** A frame's path is absolute, or relative to some folder. Tests often mirror the source's paths, so a whole path wins. */
function fileOf(printed: string, files: readonly string[], testFile?: string): string | undefined {
  const path = `/${printed.replace(/^(\.\.?\/)+/, '')}`;
  const [whole] = files.filter((file) => path.endsWith(`/${file}`)).sort((a, b) => b.length - a.length);
  if (whole !== undefined && roleOf(whole) !== 'test') return whole;
  const longer = files.filter((file) => `/${file}`.endsWith(path));
  return longer.find((file) => file === testFile) ?? whole ?? (longer.length === 1 ? longer[0] : undefined);
}

/** Finds the code of tests, and the lines at which they failed. */
export class Locator {
  readonly #repository: Repository;
  readonly #listings = new Map<string, string[]>();
  readonly #parsed = new Map<string, Parsed | null>();

  constructor(repository: Repository) {
    this.#repository = repository;
  }

  /** The frames of a failure that lie in test code, or else the test's definition. */
  async placesOf(tree: string, test: TestResult): Promise<Place[]> {
    const frames = await this.#framesIn(tree, test.message ?? '', test.file);
    const home = await this.definitionOf(tree, test);
    if (home || frames.length > 0) return home ? [...frames, home] : frames;
    return this.placesInOutput(tree, test.message ?? '');
  }

  /** The same for a command that gives no report. */
  async placesInOutput(tree: string, output: string): Promise<Place[]> {
    const frames = await this.#framesIn(tree, output);
    const words = new Set(complaintsIn(output).flatMap((line) => line.split(/\W+/)));
    const named: Place[] = [];
    for (const file of frames.length > 0 ? [] : await this.#testCode(tree)) {
      const parsed = await this.#parse(tree, file);
      const failed = parsed?.definitions.filter(({ name }) => name.includes('_') && words.has(name)) ?? [];
      if (parsed) named.push(...failed.map((definition) => ({ source: parsed.source, definition })));
    }
    return [...frames, ...named];
  }

  /** The places of each failure in turn. */
  async placesOfAll({ targets, command }: Evidence): Promise<Place[]> {
    const places = command ? await this.placesInOutput(command.tree, command.run.output) : [];
    for (const { tree, failure, test } of targets.slice(0, MOST_FRAMES)) {
      places.push(...(await this.placesOf(tree, { ...test, message: failure.message })));
    }
    return places;
  }

  async everyTestFile(tree: string): Promise<Place[]> {
    const parsed = await Promise.all((await this.#testCode(tree)).map((file) => this.#parse(tree, file)));
    return parsed.flatMap((file) => (file ? [{ source: file.source }] : []));
  }

  /** The text of the tests' scripts and data; given `readers`, of the files that they name. */
  async samplesOf(tree: string, readers?: readonly Place[]): Promise<string> {
    const code = readers?.map(({ source }) => source.text).join('\n');
    const files = (await this.#list(tree))
      .filter((file) => roleOf(file) === 'test' && !grammarOf(file) && (code?.includes(basename(file)) ?? true))
      .slice(0, MOST_SEARCHED_FILES);
    const texts = await Promise.all(files.map((file) => this.#repository.readFile(tree, file)));
    return texts.map((text) => text?.slice(0, SAMPLE_CHARACTERS)).join('\n');
  }

  async definitionOf(tree: string, test: TestResult): Promise<Place | undefined> {
    for (const file of test.file === undefined ? await this.#filesDefining(tree, test) : [test.file]) {
      const parsed = await this.#parse(tree, file);
      const definition = parsed && definitionOf(parsed.definitions, test);
      if (definition) return { source: parsed.source, definition };
    }
    return undefined;
  }

  async #testCode(tree: string): Promise<string[]> {
    const files = await this.#list(tree);
    return files.filter((file) => roleOf(file) === 'test' && grammarOf(file)).slice(0, MOST_SEARCHED_FILES);
  }

  async #filesDefining(tree: string, test: TestResult): Promise<string[]> {
    const name = /\w+(?=\W*$)/.exec(test.name.replace(/[/[(].*/s, ''))?.[0];
    const files = name ? await filesHolding(this.#repository, tree, `(func|fn|def|void) ${name}\\(`) : [];
    return files.filter((file) => roleOf(file) === 'test' || file.endsWith('.rs')).slice(0, MOST_SEARCHED_FILES);
  }

  async #framesIn(tree: string, text: string, testFile?: string): Promise<Place[]> {
    const files = await this.#list(tree);
    const places: Place[] = [];
    const frames = text.split('\n').flatMap((line) => [...line.slice(0, 500).matchAll(FRAME)]);
    for (const [, printed = '', number] of frames
      .filter(([frame]) => !/node_modules|site-packages/.test(frame))
      .slice(0, MOST_FRAMES)) {
      const file = fileOf(printed, files, testFile);
      const parsed = file === undefined ? null : await this.#parse(tree, file);
      if (!parsed) continue;
      const { source, definitions } = parsed;
      const line = Number(number);
      if (roleOf(source.path) !== 'test' && file !== testFile && !inlineTests(source).some((node) => spans(node, line)))
        continue;
      places.push({ source, line, definition: definitionsAround(definitions, line)[0] });
    }
    return places;
  }

  async #list(tree: string): Promise<string[]> {
    const files = this.#listings.get(tree) ?? (await this.#repository.listFiles(tree));
    this.#listings.set(tree, files);
    return files;
  }

  async #parse(tree: string, file: string): Promise<Parsed | null> {
    const key = `${tree}:${file}`;
    if (!this.#parsed.has(key)) {
      const source = grammarOf(file) && parseSource(file, await this.#repository.readFile(tree, file));
      this.#parsed.set(key, source ? { source, definitions: definitionsIn(source) } : null);
    }
    return this.#parsed.get(key) ?? null;
  }
}
