export interface Account {
  login?: string;
  type?: string;
}

export function isBot(account: Account | null | undefined): boolean {
  return account?.type === 'Bot' || (account?.login?.endsWith('[bot]') ?? false);
}
