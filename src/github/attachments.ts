import type { Background } from '../domain/background.ts';
import { decodeText } from '../domain/encoding.ts';
import { clip } from '../domain/text.ts';

const ADDRESS = /https?:\/\/[^\s"'<>()[\]]+/g;
const UPLOAD = /^\/(user-attachments|[^/]+\/[^/]+)\/(assets|files)\/[\w-]+(\/[^/]+)?$/;
const IMAGE_HOSTS = /^https:\/\/(private-)?user-images\.githubusercontent\.com$/;
const IMAGE_TYPE = /^image\/(png|jpeg|gif|webp)\b/;
const TEXT_NAME =
  /\.(txt|log|md|jsonc?|csv|tsv|xml|ya?ml|patch|diff|sql|sh|py|[cm]?[jt]sx?|java|go|rs|c|cpp|h|html?|css)$/i;
const MOST = { downloads: 6, images: 3, files: 3 };
const MOST_BYTES = 2 * 2 ** 20;
const LONGEST_FILE = 8000;
const DOWNLOAD_MS = 20_000;

/** Only what was uploaded to GitHub. Any other address in a report would let its author aim the worker's requests. */
function uploadsIn(text: string, webUrl: string): URL[] {
  const { origin } = new URL(webUrl);
  const addresses = [...new Set(text.match(ADDRESS))].flatMap(
    (address) => URL.parse(address.replaceAll('&amp;', '&')) ?? [],
  );
  return addresses.filter(
    (url) => IMAGE_HOSTS.test(url.origin) || (url.origin === origin && UPLOAD.test(url.pathname)),
  );
}

function nameOf({ pathname }: URL): string {
  return pathname.slice(pathname.lastIndexOf('/') + 1);
}

/** Sends no token. Null for what is refused, too slow or too large. */
async function download(url: URL): Promise<{ type: string; bytes: Buffer } | null> {
  try {
    const response = await fetch(url, { signal: AbortSignal.timeout(DOWNLOAD_MS) });
    const chunks: Uint8Array[] = [];
    let size = 0;
    for await (const chunk of response.body ?? []) {
      size += chunk.length;
      if (size > MOST_BYTES) return null;
      chunks.push(chunk);
    }
    // A private upload answers with the sign-in page.
    if (!response.ok || new URL(response.url).pathname === '/login') return null;
    return { type: response.headers.get('content-type') ?? '', bytes: Buffer.concat(chunks) };
  } catch {
    return null;
  }
}

/** The text files and images that `markdown` links to. `html` is its rendering, with signed addresses for private images. */
export async function readAttachments(
  markdown: string,
  html: string,
  webUrl: string,
): Promise<Pick<Background, 'attachments' | 'images'>> {
  const signed = uploadsIn(html, webUrl).filter((url) => url.searchParams.has('jwt'));
  const wanted = uploadsIn(markdown, webUrl).filter(
    (url) => !url.pathname.includes('/files/') || TEXT_NAME.test(url.pathname),
  );
  const attachments: NonNullable<Background['attachments']> = [];
  const images: string[] = [];
  for (const url of wanted.slice(0, MOST.downloads)) {
    const name = nameOf(url);
    const file = await download(signed.find((other) => nameOf(other).includes(name)) ?? url);
    const image = file && IMAGE_TYPE.exec(file.type)?.[0];
    if (file && image) images.push(`data:${image};base64,${file.bytes.toString('base64')}`);
    else if (file && TEXT_NAME.test(name)) attachments.push({ name, text: clip(decodeText(file.bytes), LONGEST_FILE) });
  }
  return { attachments: attachments.slice(0, MOST.files), images: images.slice(0, MOST.images) };
}
