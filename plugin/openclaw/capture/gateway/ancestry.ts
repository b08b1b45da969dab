import { isIncognitoSessionKey } from 'openclaw/plugin-sdk/routing';
import {
  agentOfSession,
  baseSessionOf,
  isHiddenSession,
  isIncognitoSession,
  isSubagentSession,
} from '../../../../src/model/openclaw-sessions.ts';
import { type Exclusions, exclusionTest, type IsExcluded } from '../../../../src/recording/exclusions.ts';
import type { Runtime, SessionEntry } from '../../host.ts';

/** Far above the host's limit on nested sub-agents. A longer line of ancestors is not followed, and counts as private. */
const MAX_ANCESTORS = 64;

/** The sessions whose words this one was started with. A mere link in the sidebar, `parentSessionKey` alone, passes none on. */
function parentsOf(sessionKey: string, entry: SessionEntry | undefined): string[] {
  return [
    baseSessionOf(sessionKey),
    entry?.spawnedBy,
    entry?.completionOwnerSessionKey,
    entry?.forkSource?.sessionKey,
    entry?.forkedFromParent ? entry.parentSessionKey : undefined,
    entry?.heartbeatIsolatedBaseSessionKey,
  ].filter((key) => typeof key === 'string');
}

/** Follows a session back through those that spawned it or that it was forked from. */
export class SessionAncestry {
  readonly exclusions: Exclusions;
  readonly excludesAny: boolean;
  readonly #runtime: Runtime;
  readonly #isExcluded: IsExcluded;

  constructor(runtime: Runtime, exclusions: Exclusions) {
    this.exclusions = exclusions;
    this.#runtime = runtime;
    this.#isExcluded = exclusionTest(exclusions);
    this.excludesAny = exclusions.excludeAgents.length + exclusions.excludeSessions.length > 0;
  }

  /** Whether the key or the agent alone makes a session private. Reads nothing. */
  isNamedPrivate(sessionKey: string | undefined, agentId = agentOfSession(sessionKey ?? '')): boolean {
    return (
      this.#isExcluded({ agentId, sessionKey }) ||
      isIncognitoSessionKey(sessionKey) ||
      isIncognitoSession(sessionKey ?? '')
    );
  }

  /**
   * Whether the session, or one that it comes from, is or may be private. `isKnownPrivate` adds what the caller has
   * seen of an ancestor, if anything. Reads the host's database, and throws if that fails.
   */
  mayBePrivate(start: string, isKnownPrivate: (sessionKey: string) => boolean | undefined): boolean {
    const line = new Set([start]);
    for (const sessionKey of line) {
      if (line.size > MAX_ANCESTORS || this.isNamedPrivate(sessionKey)) return true;
      const isAncestor = sessionKey !== start;
      const known = isAncestor ? isKnownPrivate(sessionKey) : undefined;
      if (known ?? (isAncestor && isHiddenSession(sessionKey))) return true;
      const agentId = agentOfSession(sessionKey);
      const entry = agentId ? this.#runtime.agent.session.getSessionEntry({ agentId, sessionKey }) : undefined;
      if (entry?.incognito) return true;
      // A sub-agent's entry can be deleted while its children live on, and nothing else says who spawned it.
      if (!entry && known === undefined && this.excludesAny && isSubagentSession(sessionKey)) return true;
      for (const parent of parentsOf(sessionKey, entry)) line.add(parent);
    }
    return false;
  }
}
