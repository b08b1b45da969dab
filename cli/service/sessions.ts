import { CliError } from '../errors.ts';
import {
  type ListedSessionFragment,
  SessionOfRunDocument,
  type SessionTurnFragment,
  SessionTurnsDocument,
  SpawnedTurnsDocument,
} from '../generated/graphql.ts';
import { findRun } from './ids.ts';
import { collect } from './pages.ts';
import type { Service } from './service.ts';

const PAGE_SIZE = 100;

export interface TurnTree extends SessionTurnFragment {
  /** The runs that it spawned: sub-agents, and the host's background work on it. */
  spawned: TurnTree[];
}

export interface SessionDetails extends ListedSessionFragment {
  /** The latest turns, oldest first. */
  latest: TurnTree[];
}

/** `seen` ends the walk if a damaged record makes a run its own ancestor. */
async function withSpawned(service: Service, turns: SessionTurnFragment[], seen: Set<string>): Promise<TurnTree[]> {
  const trees: TurnTree[] = [];
  for (const turn of turns.filter(({ id }) => !seen.has(id))) {
    const { id, subagentRuns } = turn;
    seen.add(id);
    const { items } = await collect(
      async (page) => (await service.request(SpawnedTurnsDocument, { id, ...page })).run?.subagentRuns,
      subagentRuns.totalCount,
    );
    trees.push({ ...turn, spawned: await withSpawned(service, items, seen) });
  }
  return trees;
}

async function readById(service: Service, id: string, limit: number): Promise<SessionDetails | undefined> {
  const turns: SessionTurnFragment[] = [];
  for (let before: string | null | undefined; ; ) {
    const last = Math.min(PAGE_SIZE, limit - turns.length);
    const { node } = await service.request(SessionTurnsDocument, { id, last, before });
    if (node?.__typename !== 'Session') return undefined;
    const { __typename, latest, ...session } = node;
    turns.unshift(...latest.nodes);
    before = latest.pageInfo.startCursor;
    if (!latest.pageInfo.hasPreviousPage || turns.length >= limit) {
      return { ...session, latest: await withSpawned(service, turns, new Set()) };
    }
  }
}

/** `typed` is a session's key or id, or names one of its runs. */
export async function readSession(service: Service, typed: string, limit: number): Promise<SessionDetails> {
  for (const id of [`session:live:${typed}`, `session:import:${typed}`, typed]) {
    const session = await readById(service, id, limit);
    if (session) return session;
  }
  const runId = await findRun(service, typed).catch((error: unknown) => {
    if (typed === 'last' || !(error instanceof CliError) || error.code !== 'NOT_FOUND') throw error;
    throw new CliError('NOT_FOUND', `"${typed}" is neither the key of a session nor the start of a run's id.`);
  });
  const id = (await service.request(SessionOfRunDocument, { id: runId })).run?.root?.session?.id;
  const session = id === undefined ? undefined : await readById(service, id, limit);
  if (!session) throw new CliError('NOT_FOUND', `The run "${typed}" belongs to no session.`);
  return session;
}
