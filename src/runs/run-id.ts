import { randomBytes } from 'node:crypto';

const RUN_ID = /^(\d{4})(\d\d)(\d\d)-(\d\d)(\d\d)(\d\d)-[0-9a-f]{32}$/;

/** Ids sort by time, and their 128 random bits are what keeps a run's page private. */
export function newRunId(now: Date = new Date()): string {
  const time = now.toISOString().slice(0, 19).replace(/[-:]/g, '').replace('T', '-');
  return `${time}-${randomBytes(16).toString('hex')}`;
}

export function isRunId(text: string): boolean {
  return RUN_ID.test(text);
}

export function runStartTime(runId: string): Date {
  return new Date(runId.replace(RUN_ID, '$1-$2-$3T$4:$5:$6Z'));
}
