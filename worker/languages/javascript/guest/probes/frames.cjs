// Describes the values and frames of a paused program.
const { Server } = require('node:net');
const { Stream } = require('node:stream');
const { inspect, types } = require('node:util');
const vm = require('node:vm');

const MOST_FRAMES = 8;
const MOST_LOCALS = 16;
const OWN_SCOPES = ['block', 'catch', 'local'];
const LONGEST = 300;
const ASYNC_IDS = /, \[Symbol\(\w+_id_symbol\)\]: \d+/g;
const BRIEF_KEY = 'agent-fix.brief';
const BRIEF = { depth: 2, breakLength: Infinity, compact: true, maxArrayLength: 8, maxStringLength: 120 };
/** Parameters of module wrappers, and what compilers add. */
const GENERATED = /^(exports|require|module|__\w+|import_\w+|_\w?\d*)$/;

/** A large object by the fields that say the most: those that are set, and of those the public ones. */
function shallow(value) {
  if (types.isRegExp(value)) return String(value);
  if (Symbol.iterator in value) return inspect(value, { ...BRIEF, depth: 1 });
  const name = value.constructor?.name ?? '';
  if (value instanceof Stream || value instanceof Server) return `[${name}${value.url ? ` ${value.url}` : ''}]`;
  const fields = Object.entries(Object.getOwnPropertyDescriptors(value))
    .filter(([, field]) => field.value !== undefined && field.value !== null && typeof field.value !== 'function')
    .sort(([a], [b]) => a.startsWith('_') - b.startsWith('_'))
    .map(([key, field]) => `${key}: ${inspect(field.value, { ...BRIEF, depth: 0 }).replace(/^(.{60}).+/s, '$1…')}`);
  return `${name === 'Object' ? '' : `${name} `}{ ${fields.join(', ')} }`;
}

function brief(value) {
  try {
    if (typeof value?.stack === 'string' && 'message' in value) return `${value.name}: ${value.message}`.slice(0, 400);
    const deep = inspect(value, BRIEF).replace(ASYNC_IDS, '');
    return (deep.length > LONGEST && typeof value === 'object' ? shallow(value) : deep).slice(0, 400);
  } catch {
    return '<unreadable>';
  }
}

/** The inspector runs code only in a value's own context, and jest gives each test file a new one. */
function offerBrief() {
  const offer = (global) => Object.defineProperty(global, Symbol.for(BRIEF_KEY), { value: brief, configurable: true });
  const { createContext } = vm;
  vm.createContext = (...args) => offer(createContext(...args));
  offer(globalThis);
}

function frameReader({ call, scripts }) {
  offerBrief();

  function describe({ objectId, type, value, description }) {
    if (!objectId || type === 'symbol') return description ?? brief(value);
    const functionDeclaration = `function () { return globalThis[Symbol.for('${BRIEF_KEY}')](this); }`;
    const answer = call('Runtime.callFunctionOn', { objectId, functionDeclaration, silent: true });
    return answer?.result.value ?? description;
  }

  function localsOf(frame) {
    const own = frame.scopeChain.filter(({ type }) => OWN_SCOPES.includes(type));
    const scopes = own.length > 0 ? own : frame.scopeChain.slice(0, 1).filter(({ type }) => type === 'module');
    const variables = scopes
      .reverse()
      .flatMap(({ object }) => call('Runtime.getProperties', { objectId: object.objectId })?.result ?? []);
    const isInstance = frame.this.objectId && !/^(Object|global|Context|Test\w*)$/.test(frame.this.className);
    return [...variables, ...(isInstance ? [{ name: 'this', value: frame.this }] : [])]
      .filter(({ name, value }) => value && value.type !== 'function' && !GENERATED.test(name))
      .filter(({ value }) => !/^(Test|TestContext|Module)$/.test(value.className))
      .slice(0, MOST_LOCALS)
      .map(({ name, value }) => [name, describe(value)]);
  }

  function placeOf({ location }) {
    return scripts.withId(location.scriptId)?.placeOf(location.lineNumber, location.columnNumber);
  }

  /** The project's own frames among these. */
  function describeFrames(callFrames) {
    return callFrames
      .filter(placeOf)
      .slice(0, MOST_FRAMES)
      .map((frame) => ({ ...placeOf(frame), name: frame.functionName, locals: localsOf(frame) }));
  }

  return { describe, describeFrames, placeOf };
}

module.exports = { frameReader };
