import { UsageError } from '../../../src/domain/errors.ts';

/** For `catch`: one broken workflow or job should not hide the others. */
export function nullIfUnusable(error: unknown): null {
  if (error instanceof UsageError) return null;
  throw error;
}
