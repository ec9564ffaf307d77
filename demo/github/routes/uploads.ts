import { randomUUID } from 'node:crypto';
import { found } from '../reply.ts';
import { openRoute, type Route } from '../router.ts';

export interface Uploads {
  routes: Route[];
  /** Stores a file as dropping it into a comment does, and returns its address. */
  upload(name: string, type: string, content: string | Uint8Array): string;
}

export function createUploads(url: string): Uploads {
  const files = new Map<string, { type: string; content: string | Uint8Array }>();
  const serve = openRoute('GET /user-attachments/{+path}', ({ param }) => {
    const { type, content } = found(files.get(param('path')));
    return { status: 200, headers: { 'content-type': type }, raw: content };
  });
  return {
    routes: [serve],
    upload(name, type, content): string {
      const path = type.startsWith('image/') ? `assets/${randomUUID()}` : `files/${files.size + 1}/${name}`;
      files.set(path, { type, content });
      return `${url}/user-attachments/${path}`;
    },
  };
}
