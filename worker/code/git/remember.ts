import { LRUCache } from 'lru-cache';
import type { Git, GitOptions } from './repository.ts';

const OBJECT_ID = /^([0-9a-f]{40}|[0-9a-f]{64})$/;
const LIMITS = { max: 2000, maxSize: 16 * 2 ** 20 };

/**
 * A run asks the same of the same commit many times, and each start of git holds the worker up for milliseconds.
 * A failure is not remembered, as the object may yet be fetched.
 */
export function remembering(git: Git['git']): Git['git'] {
  const answers = new LRUCache<string, Buffer>({ ...LIMITS, sizeCalculation: (answer) => answer.length + 1 });
  return async (args: readonly string[], options?: GitOptions): Promise<Buffer> => {
    if (!options?.decidedBy?.every((revision) => OBJECT_ID.test(revision))) return git(args, options);
    const question = args.join('\0');
    const answer = answers.get(question) ?? (await git(args, options));
    answers.set(question, answer);
    return answer;
  };
}
