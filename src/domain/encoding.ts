import { isUtf8 } from 'node:buffer';
import iconv from 'iconv-lite';

/**
 * Statistical detectors take English UTF-8 with one `°` for Latin-1, so this goes by what the bytes can be. No text in
 * the other two encodings starts with a zero byte or half of a UTF-16 mark.
 */
export function encodingOf(bytes: Uint8Array): 'utf-16' | 'utf-8' | 'windows-1252' {
  if (bytes.subarray(0, 2).some((byte) => byte === 0 || byte === 0xfe)) return 'utf-16';
  return isUtf8(bytes) ? 'utf-8' : 'windows-1252';
}

/** Text as people save it, less any byte order mark. */
export function decodeText(bytes: Uint8Array): string {
  return iconv.decode(Buffer.from(bytes.buffer, bytes.byteOffset, bytes.byteLength), encodingOf(bytes));
}
