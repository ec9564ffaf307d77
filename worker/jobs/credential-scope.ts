/** Who may have the operator's registry credentials: lower-case owners, `owner/name`s and `name[bot]`s. */
export type CredentialScope = readonly string[];

/** An owner stands for its private repositories. One that others can read has to be named itself. */
export function coversRepository(scope: CredentialScope, repository: { fullName: string; private: boolean }): boolean {
  const fullName = repository.fullName.toLowerCase();
  return scope.includes(fullName) || (repository.private && scope.includes(fullName.split('/')[0] ?? ''));
}

export function coversBots(scope: CredentialScope, bots: readonly string[]): boolean {
  return bots.every((bot) => scope.includes(bot.toLowerCase()));
}
