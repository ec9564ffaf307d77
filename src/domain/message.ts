import { z } from 'zod';

const toolCallSchema = z.object({
  id: z.string(),
  name: z.string(),
  /** As the model wrote them, which need not be valid JSON. */
  arguments: z.string(),
});
export type ToolCall = z.infer<typeof toolCallSchema>;

export const replySchema = z.object({
  text: z.string(),
  calls: z.array(toolCallSchema),
  /** The provider's own form of the reply, sent back unchanged because it may hold signed reasoning. */
  native: z.object({ api: z.string(), items: z.array(z.unknown()) }).optional(),
});
export type Reply = z.infer<typeof replySchema>;

export const messageSchema = z.discriminatedUnion('role', [
  z.object({ role: z.literal('system'), text: z.string() }),
  z.object({
    role: z.literal('user'),
    text: z.string(),
    /** As data URLs. A model that refuses images gets the text alone. */
    images: z.array(z.string()).optional(),
  }),
  replySchema.extend({ role: z.literal('assistant') }),
  z.object({ role: z.literal('tool'), callId: z.string(), text: z.string() }),
]);
export type Message = z.infer<typeof messageSchema>;
