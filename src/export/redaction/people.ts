// Who a run was with: its sender, and the chat that its session key names. Either can be a phone number.

import { peersOfSession } from '../../model/openclaw-sessions.ts';
import type { DebugRun } from '../../model/run.ts';
import { MIN_LENGTH } from './known-secrets.ts';
import type { Redactor } from './redactor.ts';

/** Such as `gateway-client`, which names a program. */
const PLAIN_NAME = /^[a-z-]+$/;
const NUMBER = new RegExp(`^\\+?(\\d{${MIN_LENGTH},})(?:[@:]|$)`);

/** As the conversation may spell them. A session key is in lower case, and a channel adds a domain to a number. */
export function peopleIn({ senderId, sessionKey = '' }: DebugRun): string[] {
  return [senderId ?? [], peersOfSession(sessionKey)]
    .flat()
    .filter((id) => !PLAIN_NAME.test(id))
    .flatMap((id) => NUMBER.exec(id)?.[1] ?? [id, id.toUpperCase()]);
}

/** Markers are numbered anew in each export, so the session's id keeps two people's sessions apart. */
export function anonymousSessionKey({ sessionKey, sessionId }: DebugRun, redactor: Redactor): string | undefined {
  const peers = peersOfSession(sessionKey ?? '');
  const hidden = (peer: string): string => redactor.marker(NUMBER.exec(peer)?.[1] ?? peer) + (sessionId ?? '');
  return sessionKey
    ?.split(':')
    .map((part) => (peers.includes(part) ? hidden(part) : part))
    .join(':');
}
