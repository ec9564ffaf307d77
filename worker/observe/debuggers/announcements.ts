import { createInterface } from 'node:readline';
import type { Sandbox, SandboxProcess } from '../../../sandbox/sandbox.ts';
import { type Announcement, announcementSchema } from '../../languages/parts/debugger.ts';

function parseAnnouncement(line: string): Announcement | undefined {
  try {
    return announcementSchema.parse(JSON.parse(line));
  } catch {
    return undefined;
  }
}

/** Makes a named pipe to which each process writes one line of JSON when it is ready for its debugger. */
export async function listenForAnnouncements(
  sandbox: Sandbox,
  pipe: string,
  onAnnouncement: (announcement: Announcement) => void,
): Promise<SandboxProcess> {
  // Open for writing too, the pipe does not end when a writer leaves.
  const script = 'mkdir -p "${0%/*}" && mkfifo "$0" && exec 3<>"$0" && echo && exec cat <&3';
  const reader = await sandbox.spawn({ argv: ['sh', '-c', script, pipe] });
  reader.stderr.resume();
  const lines = createInterface({ input: reader.stdout });
  await new Promise((resolve, reject) => {
    const fail = (): void => reject(new Error(`The sandbox could not make the pipe ${pipe}.`));
    lines.once('line', resolve).once('close', fail).on('error', fail);
  });
  lines.on('line', (line) => {
    const announcement = parseAnnouncement(line);
    if (announcement) onAnnouncement(announcement);
  });
  return reader;
}
