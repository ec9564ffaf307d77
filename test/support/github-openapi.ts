import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import Ajv from 'ajv';

/** OpenAPI 3.0 has `nullable` where JSON Schema has a union. */
function toJsonSchema(node) {
  if (node?.nullable !== true) return node?.nullable === false ? { ...node, nullable: undefined } : node;
  const { nullable, ...schema } = node;
  return { anyOf: [{ type: 'null' }, schema] };
}

// The package's entry point would load every edition, some 400 MB.
const file = createRequire(import.meta.url).resolve('@octokit/openapi/generated/api.github.com.json');
const { paths, components } = JSON.parse(readFileSync(file, 'utf8'));
const ajv = new Ajv({
  strict: false,
  validateFormats: false,
  validateSchema: false,
  inlineRefs: false,
  allErrors: true,
  code: { optimize: false },
});
const added = new Set();
const validators = new Map();

function resolved(node) {
  const [, , kind, name] = node?.$ref?.split('/') ?? [];
  return kind ? components[kind][name] : node;
}

/** Gives Ajv only the schemas that are reached, each once. */
function prepared(schema) {
  return JSON.parse(JSON.stringify(schema), (key, node) => {
    if (key !== '$ref') return toJsonSchema(node);
    const name = node.split('/').at(-1);
    if (!added.has(name) && added.add(name)) ajv.addSchema(prepared(components.schemas[name]), name);
    return name;
  });
}

function check(what, schema, value) {
  if (!validators.has(schema)) validators.set(schema, ajv.compile(prepared(schema)));
  const validate = validators.get(schema);
  if (validate(value)) return [];
  const errors = validate.errors.filter(({ keyword, params }) => keyword !== 'anyOf' && params.type !== 'null');
  const shown = errors.length > 0 ? errors : validate.errors;
  return shown.map(({ instancePath, message }) => `${what}${instancePath.replace(/\/\d+/g, '/N')} ${message}`);
}

const operations = Object.entries(paths).flatMap(([template, methods]) =>
  Object.entries(methods).map(([method, operation]) => {
    const parameters = (operation.parameters ?? []).map(resolved);
    const spans = (name) => parameters.find((each) => each.name === name)?.['x-multi-segment'];
    const source = template.replace(/\{(.+?)\}/g, (_, name) => (spans(name) ? '.*' : '[^/]+'));
    const fixed = template.replace(/\{.+?\}/g, '').length;
    return {
      ...operation,
      name: `${method.toUpperCase()} ${template}`,
      parameters,
      fixed,
      pattern: new RegExp(`^${method.toUpperCase()} ${source}$`),
    };
  }),
);
// The most literal template wins, as on GitHub.
operations.sort((a, b) => b.fixed - a.fixed);

function queryFaults({ name, parameters }, query) {
  return Object.entries(query).flatMap(([key, text]) => {
    const { schema } = parameters.find((each) => each.in === 'query' && each.name === key) ?? {};
    if (!schema) return [`${name} has no parameter ${key}`];
    const typed = ['integer', 'number', 'boolean'].includes(resolved(schema).type);
    return check(`${name} ?${key}`, schema, typed ? JSON.parse(text) : text);
  });
}

function bodyFaults({ name, requestBody }, body) {
  const { required, content } = resolved(requestBody) ?? {};
  const schema = content?.['application/json']?.schema;
  if (body === undefined) return required ? [`${name} needs a body`] : [];
  if (!schema) return Object.keys(body).length > 0 ? [`${name} takes no body`] : [];
  const known = resolved(schema).properties;
  const unknown = Object.keys(known ? body : {}).filter((key) => !(key in known));
  return [...unknown.map((key) => `${name} takes no ${key}`), ...check(`${name} request`, schema, body)];
}

/** The description lists every success, but far from every error. */
function replyFaults({ name, responses }, { status, json }) {
  const described = resolved(responses[status]);
  if (!described) return status < 400 ? [`${name} never answers ${status}`] : [];
  const schema = described.content?.['application/json']?.schema;
  return schema && json !== undefined ? check(`${name} ${status} reply`, schema, JSON.parse(JSON.stringify(json))) : [];
}

/** How one request and the stand-in's reply differ from the description. */
export function faultsOf({ method, path, query, body, reply }) {
  const operation = operations.find(({ pattern }) => pattern.test(`${method} ${path}`));
  if (!operation) return [`GitHub has no ${method} ${path}`];
  return [...queryFaults(operation, query), ...bodyFaults(operation, body), ...replyFaults(operation, reply)];
}
