import { gunzipSync } from 'node:zlib';

/** Exports as the two kinds of meter upload them. */
export const UPLOADS = [
  'H4sIAAAAAAAAA8tNLUktsi5LzClNtS7NyyzhykjMybE2NDUwsA7PgHCUQazijNQUayPr7PAMLgBjk2QdMwAAAA==',
  'H4sIAAAAAAAAA8tNLUktsi5LzClNtS7Nyyzh5cpIzMmxNrbODs/g5SrOSE2xNkFimxoYWIM4AFXB7dQ3AAAA',
].map((upload) => gunzipSync(Buffer.from(upload, 'base64')).toString());
