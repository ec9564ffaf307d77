/** A shorter value, such as a user name, would also match innocent text. */
const SHORTEST_SECRET = 8;
const PEM_BOUNDARY = /^-----[A-Z\d ]+-----$/;

/** The parts of a credential to erase, in that order. Of a URL only the login is secret, and of a key only its body. */
export function secretsIn(credential: string): string[] {
  const logins = [...credential.matchAll(/:\/\/([^/\s]+)@/g)].map(([, login = '']) => login);
  // The whole login is listed too, since a token may stand in the user name's place.
  const parts =
    logins.length > 0
      ? logins.flatMap((login) => [login, login.slice(login.indexOf(':') + 1)])
      : credential.split(/\r?\n/).filter((line) => !PEM_BOUNDARY.test(line));
  return [...new Set(parts)].filter((part) => part.length >= SHORTEST_SECRET);
}
