import { z } from 'zod';

/** What people wrote around a failure or a report. All of it is untrusted, and cut to size where it is read. */
export const backgroundSchema = z.object({
  /** The pull request whose branch is being repaired: its title, its body and its writers' comments. */
  pullRequest: z.string().optional(),
  linkedIssues: z.array(z.object({ number: z.number(), text: z.string() })).optional(),
  attachments: z.array(z.object({ name: z.string(), text: z.string() })).optional(),
  /** Someone without write access wrote a part of this, or of the issue's thread. */
  fromOutsiders: z.boolean().optional(),
  /** Data URLs. */
  images: z.array(z.string()).optional(),
});
export type Background = z.infer<typeof backgroundSchema>;
