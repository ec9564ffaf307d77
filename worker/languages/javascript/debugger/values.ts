import type { Runtime } from 'node:inspector';
import { oneLine } from '../../../../src/domain/text.ts';
import type { Inspector } from './inspector.ts';

const MOST_MEMBERS = 30;
const LARGE_COLLECTION = /\(\d{4,}\)$/;

function enclose(object: { subtype?: string; description?: string }, members: string[], more: boolean): string {
  const inside = [...members, ...(more ? ['…'] : [])].join(', ');
  if (object.subtype === 'array') return `[${inside}]`;
  return `${object.description === 'Object' ? '' : `${object.description} `}{${inside}}`;
}

function labelled(owner: { subtype?: string }, name: string, value: string): string {
  return owner.subtype === 'array' && /^\d+$/.test(name) ? value : `${name}: ${value}`;
}

function fromPreview(preview: Runtime.ObjectPreview): string {
  if (preview.type === 'string') return JSON.stringify(preview.description);
  if (preview.type !== 'object') return String(preview.description);
  const members =
    preview.entries?.map(({ key, value }) => (key ? `${fromPreview(key)} => ` : '') + fromPreview(value)) ??
    preview.properties.map(({ name, type, value }) =>
      labelled(preview, name, type === 'string' ? JSON.stringify(value) : value || type),
    );
  return enclose(preview, members, preview.overflow);
}

function briefly(object: Runtime.RemoteObject): string {
  const { type, subtype = '', value, description, preview } = object;
  if (type === 'string') return JSON.stringify(value);
  if (type === 'function') return oneLine(description ?? type, 50);
  if (subtype === 'error') return errorText(object);
  if (preview && !['date', 'regexp'].includes(subtype)) return fromPreview(preview);
  return description ?? String(value);
}

/** An error without its stack, or any other thrown value. */
export function errorText({ description, value }: Runtime.RemoteObject): string {
  return (description ?? String(value)).replace(/\n\s+at .*/s, '').trim();
}

export async function propertiesOf(inspector: Inspector, objectId?: string): Promise<[string, Runtime.RemoteObject][]> {
  const { result } = await inspector.send<Runtime.GetPropertiesReturnType>('Runtime.getProperties', {
    objectId,
    ownProperties: true,
    generatePreview: true,
  });
  return result.flatMap(({ name, value, enumerable }) => (value && enumerable ? [[name, value]] : []));
}

/** Shows two levels of an object, and runs none of the program's code to do so. */
export async function describeValue(inspector: Inspector, object: Runtime.RemoteObject): Promise<string> {
  const isPlain = object.type === 'object' && (object.subtype === undefined || object.subtype === 'array');
  if (!isPlain || LARGE_COLLECTION.test(object.description ?? '')) return briefly(object);
  const properties = await propertiesOf(inspector, object.objectId);
  const members = properties.slice(0, MOST_MEMBERS).map(([name, value]) => labelled(object, name, briefly(value)));
  return enclose(object, members, properties.length > MOST_MEMBERS);
}
