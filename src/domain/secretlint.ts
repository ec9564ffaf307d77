import { rules } from '@secretlint/secretlint-rule-preset-recommend';
import type { SecretLintRuleContext, SecretLintSourceCode, SecretLintSourceNodeRange } from '@secretlint/types';

/** No token is shorter, and most of a trace's strings are. */
const SHORTEST = 16;
const found: SecretLintSourceNodeRange[] = [];

const context: SecretLintRuleContext = {
  sharedOptions: {},
  createTranslator: () => (messageId) => ({ message: '', messageId: String(messageId), data: undefined }),
  report: ({ range }) => void found.push(range),
  ignore: () => undefined,
};

// The rules are called directly: secretlint's engine is asynchronous, and obeys a `secretlint-disable` in the text.
const scanners = rules.filter((rule) => rule.meta.type === 'scanner').map((rule) => rule.create(context, {}));

/** Masks what secretlint's recommended rules know for a vendor's token, a private key or a connection string. */
export function maskKnownFormats(text: string): string {
  if (text.length < SHORTEST) return text;
  const source = { content: text, filePath: 'output.txt', ext: '.txt' } as SecretLintSourceCode;
  for (const scanner of scanners) void scanner.file?.(source);
  let masked = '';
  let done = 0;
  for (const [start, end] of found.splice(0).sort(([a], [b]) => a - b)) {
    // An address whose password is masked already is more use than none.
    if (text.slice(start, end).includes(':[password]@')) continue;
    if (start >= done) masked += `${text.slice(done, start)}[secret]`;
    done = Math.max(done, end);
  }
  return masked + text.slice(done);
}
