import { spawn } from 'node:child_process';
import type { GitOptions } from './repository.ts';

export class GitError extends Error {
  override readonly name = 'GitError';
  readonly exitCode: number | null;
  readonly stderr: string;

  constructor(args: readonly string[], exitCode: number | null, stderr: string) {
    super(`git ${args.join(' ').slice(0, 200)} failed: ${stderr}`);
    this.exitCode = exitCode;
    this.stderr = stderr;
  }
}

/** Runs git on the host with exactly the variables in `env`. */
export function runGit(args: readonly string[], cwd: string, { stdin, env, signal }: GitOptions): Promise<Buffer> {
  return new Promise((resolve, reject) => {
    const child = spawn('git', args, { cwd, env: env ?? {}, signal });
    const stdout: Buffer[] = [];
    const stderr: Buffer[] = [];
    child.stdout.on('data', (chunk) => stdout.push(chunk));
    child.stderr.on('data', (chunk) => stderr.push(chunk));
    child.on('error', (error) => reject(signal?.aborted ? signal.reason : error));
    child.on('close', (code) => {
      if (code === 0) resolve(Buffer.concat(stdout));
      else reject(new GitError(args, code, Buffer.concat(stderr).toString().trim()));
    });
    // Git may exit before it has read everything; its exit status tells why.
    child.stdin.on('error', () => {});
    child.stdin.end(stdin);
  });
}

/** For `catch`: git's refusal becomes null, and any other fault stays one. */
export function nullIfRefused(error: unknown): null {
  if (error instanceof GitError) return null;
  throw error;
}
