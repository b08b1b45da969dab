import type { Message } from '../../src/model/message.ts';

/** OpenClaw's own note on the state of the session, which it sends along with each user message. */
export function isRuntimeContext(message: Message | undefined): boolean {
  return message?.role === 'custom' && message.customType === 'openclaw.runtime-context';
}
