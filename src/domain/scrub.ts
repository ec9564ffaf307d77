/** Each rule needs a prefix or a shape of its own, so that commit ids and time stamps are left alone. */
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
  [/\beyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]{8,}/g, '[token]'],
  [/\b(Bearer |Authorization: (?:Basic|token) )[\w.~+/=-]{16,}/gi, '$1[token]'],
  [/(:\/\/[^\s/:@]{0,100}:)[^\s/@]{1,1000}@/g, '$1[password]@'],
  [
    /((?:secret|_authToken|password|api_?key|access_key|_token)["']?\s?[=:]\s?["']?)(?=[\w/+=-]{0,99}\d)[\w/+=-]{16,}/gi,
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
  return (pieces.length > 1 ? pieces.map(applyRules) : pieces).join('');
}

/** Masks tokens, keys and e-mail addresses in text that is about to leave this machine. */
export function scrub(text: string): string {
  return scrubSecrets(text).replace(EMAIL, '$1[e-mail]');
}
