/** What OpenClaw's session keys tell. A key is `agent:<id>:<rest>`. */

export const agentOfSession = (sessionKey: string): string | undefined => /^agent:([^:]+):/.exec(sessionKey)?.[1];

/** Wider than the host's own test, which passes over its helpers' sessions and keys that extend an incognito one. */
export const isIncognitoSession = (sessionKey: string): boolean => /^agent:[^:]+:[^:]+:incognito-/i.test(sessionKey);

export const isSubagentSession = (sessionKey: string): boolean => /^agent:[^:]+:subagent:/.test(sessionKey);

const HIDDEN_SESSION = /^(?:agent:[^:]+:)?(?:internal-session-effects:|active-memory:|dreaming-narrative-)/;

/** A session in which the host works on another's conversation, as for a review or a memory flush. It does not say whose. */
export const isHiddenSession = (sessionKey: string): boolean => HIDDEN_SESSION.test(sessionKey);

const RECALL_SUFFIX = /:active-memory:[^:]+$/;
const DERIVED_SUFFIX = /:(?:active-memory:[^:]+|heartbeat|run:[^:]+)$/;

/** The session whose key this one extends: that of a memory recall, an isolated heartbeat or one run of a scheduled job. */
export function baseSessionOf(sessionKey: string): string | undefined {
  const at = sessionKey.search(DERIVED_SUFFIX);
  return at < 0 ? undefined : sessionKey.slice(0, at);
}

/** Whether the host, not a person or a schedule, starts the runs of this session. */
export const isBackgroundSession = (sessionKey: string): boolean =>
  isHiddenSession(sessionKey) || isSubagentSession(sessionKey) || RECALL_SUFFIX.test(sessionKey);

const CHAT_KIND = /^(?:direct|dm|group|channel|thread|topic|(?:\w+-)?user)$/;
const ADDRESS = /^\+?\d{8,}$|@/;

/** The parts of a key that name a person or a chat, as the number in `agent:main:whatsapp:direct:+15555550123` does. */
export function peersOfSession(sessionKey: string): string[] {
  const parts = (baseSessionOf(sessionKey) ?? sessionKey).split(':');
  const kindAt = parts.findIndex((part, at) => at > 1 && CHAT_KIND.test(part));
  const isPeer = (part: string, at: number): boolean =>
    ADDRESS.test(part) || (kindAt >= 0 && at > kindAt && part !== '' && !CHAT_KIND.test(part));
  // A key that has been through an export names nobody.
  return sessionKey.includes('[REDACTED:') ? [] : parts.filter(isPeer);
}

/** Set for the run that brings a sub-agent's result to its requester. A transcript lacks its prompt, so its id has to tell. */
export function announcerOf(hostRunId: string): { sessionKey: string | undefined } | undefined {
  if (!hostRunId.startsWith('announce:')) return undefined;
  return { sessionKey: /agent:[^:]+:subagent:[^:]+/.exec(hostRunId)?.[0] };
}
