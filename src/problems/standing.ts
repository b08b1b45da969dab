import type { AgentPlace, ProblemNote } from '../model/problem.ts';
import type { ProblemPlace, ProblemStore } from '../store/contracts/problems.ts';

const PROBLEM_STATES = ['open', 'returned', 'fixed', 'dismissed'] as const;
export type ProblemState = (typeof PROBLEM_STATES)[number];

export interface Standing {
  state: ProblemState;
  /** The fix that holds, or after which it came back. */
  fixedBy?: ProblemNote;
}

export const OPEN: Standing = { state: 'open' };

const isAt = (a: AgentPlace, b: AgentPlace): boolean => a.gateway === b.gateway && a.agentId === b.agentId;

/** A problem is fixed once each agent that has it was fixed after its last run with it. */
function standingOf(notes: readonly ProblemNote[], places: readonly ProblemPlace[]): Standing {
  if (notes.some(({ action }) => action === 'dismissed')) return { state: 'dismissed' };
  const reopenedAt = notes.find(({ action }) => action === 'reopened')?.at ?? -Infinity;
  const fixes = notes.filter(({ action, at }) => action === 'fixed' && at > reopenedAt).sort((a, b) => b.at - a.at);
  const latest = places.map((place) => ({ place, note: fixes.find(({ fix }) => !fix || isAt(fix, place)) }));
  const failed = latest.find(({ place, note }) => note && place.lastSeenAt > note.at);
  if (failed) return { state: 'returned', fixedBy: failed.note };
  return latest.every(({ note }) => note) && fixes[0] ? { state: 'fixed', fixedBy: fixes[0] } : OPEN;
}

/** How the problems stand that anything was done about. All others are open. */
export async function readStandings(store: ProblemStore): Promise<Map<string, Standing>> {
  const notes = Map.groupBy(await store.notes(), ({ problemId }) => problemId);
  const places = Map.groupBy(await store.places([...notes.keys()]), ({ problemId }) => problemId);
  return new Map([...notes].map(([id, its]) => [id, standingOf(its, places.get(id) ?? [])]));
}
