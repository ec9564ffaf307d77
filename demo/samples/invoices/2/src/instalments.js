/** Splits an amount in cents into `count` payments. */
export function instalments(cents, count) {
  const share = Math.floor(cents / count);
  return Array.from({ length: count }, () => share);
}
