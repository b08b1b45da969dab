import { setTimeout as sleep } from 'node:timers/promises';
import type { Message } from '../../../../src/model/message.ts';
import type { HookContext } from '../host-events.ts';

const READ_LIMIT_MS = 5000;

interface TranscriptSdk {
  readVisibleSessionTranscriptMessageEntries(session: HookContext): Promise<{ message: Message }[]>;
}

/** OpenClaw ships the subpath without types, so it is named where the compiler does not look. */
const loadSdk = (subpath: string): Promise<TranscriptSdk> => import(`openclaw/plugin-sdk/${subpath}`);

async function readMessages({ agentId, sessionKey, sessionId }: HookContext): Promise<Message[]> {
  const sdk = await loadSdk('session-transcript-runtime');
  const entries = await sdk.readVisibleSessionTranscriptMessageEntries({ agentId, sessionKey, sessionId });
  return entries.map(({ message }) => message);
}

/** The outputs that the session's transcript has between two times. None if it cannot be read soon, or is not kept. */
export async function outputsBetween(session: HookContext, from: number, to: number): Promise<Message[]> {
  const giveUp = sleep<Message[]>(READ_LIMIT_MS, [], { ref: false });
  const messages = await Promise.race([readMessages(session).catch(() => []), giveUp]);
  return messages.filter(
    ({ role, timestamp }) =>
      role === 'assistant' && typeof timestamp === 'number' && timestamp >= from && timestamp <= to,
  );
}
