import { maskKnownFormats } from './secretlint.ts';

/**
 * What secretlint lets pass, since it reads source files and we read output too: keys that were cut short, headers,
 * and values that only their name gives away. Each rule needs a prefix or a shape, so commit ids are left alone.
 */
const SECRET_RULES: readonly (readonly [RegExp, string])[] = [
  [
    /-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----[\s\S]{0,16384}?-----END [A-Z ]*PRIVATE KEY[A-Z ]*-----/g,
    '[private key]',
  ],
  [/-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----(?:(?:\s|\\[rn])+[A-Za-z0-9+/=]{16,})+/g, '[private key]'],
  [/ghs_[A-Za-z0-9._-]{36,}|gh[pour]_[A-Za-z0-9]{30,}|github_pat_\w{22,}/g, '[token]'],
  [/\bsk-[\w-]{20,}|\b[rs]k_(?:live|test)_\w{16,}/g, '[key]'],
  [/(?:AKIA|ASIA)[0-9A-Z]{16}|AIza[\w-]{35}/g, '[key]'],
  [/npm_[A-Za-z0-9]{30,}|pypi-[\w-]{32,}|glpat-[\w-]{20,}|hf_[A-Za-z0-9]{30,}|xox[abeprs]-[\w-]{10,}/g, '[token]'],
  [/(?<![\w-])eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]{8,}/g, '[token]'],
  [/\b(Bearer |Authorization: (?:Basic|token) )[\w.~+/=-]{16,}/gi, '$1[token]'],
  [/(:\/\/[^\s/:@]{0,100}:)[^\s/@]{1,1000}@/g, '$1[password]@'],
  [
    /((?:secret|_authToken|password|api_?key|access_key|_token)["']?\s?[=:]\s?["']?)(?=[\w/+=-]{0,99}\d)[\w/+=-]{16,}/gi,
    '$1[secret]',
  ],
  // A line of a printed environment or .env file.
  [
    /\b([A-Z\d_]{0,60}(?:PASSWORD|PASSWD|SECRET|TOKEN|(?:API|ACCESS|PRIVATE|SECRET)_KEY)(?:=["']?|["']?: ["']))(?![$%<[{])[^\s"'`\\()]{8,1000}(?![^\s"'`\\])/g,
    '$1[secret]',
  ],
];
const EMAIL = /(?<![\w.%+-])([+-]?)\w[\w.%+-]{0,63}@(?:[a-z\d-]{1,63}\.){1,8}[a-z]{2,24}\b/gi;
/** A colour code or a written-out line break ends in a letter, which hides the start of a key that follows it. */
const ESCAPE = /(\\[nrt]|\[[\d;]{0,20}m)/;

function applyRules(text: string): string {
  return SECRET_RULES.reduce((result, [pattern, mask]) => result.replace(pattern, mask), text);
}

export function scrubSecrets(text: string): string {
  const pieces = applyRules(text).split(ESCAPE);
  return (pieces.length > 1 ? pieces.map(applyRules) : pieces).map(maskKnownFormats).join('');
}

/** Masks tokens, keys and e-mail addresses in text that is about to leave this machine. */
export function scrub(text: string): string {
  return scrubSecrets(text).replace(EMAIL, '$1[e-mail]');
}

/** A copy of a JSON value with `mask` applied to each of its strings. */
export function scrubDeep<Value>(value: Value, mask: (text: string) => string = scrubSecrets): Value {
  if (typeof value === 'string') return mask(value) as Value;
  if (Array.isArray(value)) return value.map((item) => scrubDeep(item, mask)) as Value;
  if (typeof value !== 'object' || value === null) return value;
  return Object.fromEntries(Object.entries(value).map(([key, part]) => [key, scrubDeep(part, mask)])) as Value;
}

/** A masked patch would not apply, or would write the mask into a file. Such a patch is linked, and never posted. */
export function holdsSecret(text: string): boolean {
  return scrubSecrets(text) !== text;
}
