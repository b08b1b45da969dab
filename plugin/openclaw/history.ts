import { basename } from 'node:path';
import { listAgentIds } from 'openclaw/plugin-sdk/agent-scope-runtime';
import type { HistoryPort, PastSession, TranscriptPage } from '../../src/host/history.ts';
import { UserError } from '../../src/model/errors.ts';
import { isRecord } from '../../src/model/json.ts';
import { isHiddenSession } from '../../src/model/openclaw-sessions.ts';
import type { Exclusions } from '../../src/recording/exclusions.ts';
import { SessionAncestry } from './capture/gateway/ancestry.ts';
import { currentConfig, type Runtime } from './host.ts';
import { loadSessionListSdk, loadSessionStoreSdk, loadTranscriptSdk } from './private-sdk.ts';

/** The host reads a page on the gateway's thread, so pages are small. */
const PAGE_BYTES = 256 * 1024;
const DELETED_ARCHIVE = '.jsonl.deleted.';

async function sessionsOf(agentId: string): Promise<PastSession[]> {
  const { listSessionTranscriptCorpusEntriesForAgent: list } = await loadSessionListSdk();
  const entries = await list(agentId, { readOnly: true, includeRetainedSqlite: true, includeContentRevision: false });
  return entries
    .toSorted((a, b) => (a.updatedAtMs ?? 0) - (b.updatedAtMs ?? 0))
    .map(({ sessionId, sessionKey, artifactKind, sessionFile }) => {
      const file = artifactKind === 'archive-artifact' ? sessionFile : undefined;
      return { agentId, sessionId, sessionKey, file };
    })
    .filter(({ file = '' }) => !basename(file).includes(DELETED_ARCHIVE));
}

/** A paged read would move a cold transcript back into the database. This read refuses one, before it looks at the size. */
async function isCold(session: PastSession): Promise<boolean> {
  const { loadTranscriptEventsSync } = await loadSessionStoreSdk();
  try {
    loadTranscriptEventsSync({ ...session, maxEventBytes: 0 });
    return false;
  } catch (error) {
    return isRecord(error) && error.code === 'TRANSCRIPT_COLD';
  }
}

async function readPage(session: PastSession, cursor?: string, maxBytes = PAGE_BYTES): Promise<TranscriptPage> {
  if (cursor === undefined && (await isCold(session))) {
    throw new UserError('CONFLICT', 'It is in cold storage. Open it in OpenClaw, and import the history again.');
  }
  const { readSessionTranscriptRawDelta } = await loadTranscriptSdk();
  const page = await readSessionTranscriptRawDelta({ ...session, cursor, maxBytes });
  if (page.kind === 'missing') return { lines: '' };
  if (page.kind === 'reset') {
    throw new UserError('CONFLICT', 'OpenClaw rewrote it while it was being read. Import the history again.');
  }
  if (page.requiredBytes !== undefined) return readPage(session, cursor, page.requiredBytes);
  const lines = page.events.map(({ event }) => `${JSON.stringify(event)}\n`).join('');
  return { lines, next: page.hasMore ? page.cursor : undefined };
}

export function createHistoryPort(runtime: Runtime, exclusions: () => Exclusions): HistoryPort {
  return {
    async sessions() {
      const sessions: PastSession[][] = [];
      for (const agentId of listAgentIds(currentConfig(runtime))) sessions.push(await sessionsOf(agentId));
      return sessions.flat();
    },
    async isPrivate({ agentId, sessionKey }) {
      const ancestry = new SessionAncestry(runtime, exclusions());
      // An archive can have lost its key, and then nothing says whose it was.
      if (sessionKey === undefined) return ancestry.excludesAny;
      return (
        ancestry.isNamedPrivate(sessionKey, agentId) ||
        isHiddenSession(sessionKey) ||
        ancestry.mayBePrivate(sessionKey, () => undefined)
      );
    },
    read: (session, cursor) => readPage(session, cursor),
  };
}
