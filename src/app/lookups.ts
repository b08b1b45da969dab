import type { CheckpointHeader } from '../model/checkpoint.ts';
import type { Experiment } from '../model/experiment.ts';
import type { DebugRun } from '../model/run.ts';
import type { ToolStep } from '../model/steps.ts';
import { type Session, sessionWithId, turnsOf } from '../sessions/session.ts';
import type { RunFilter } from '../store/contracts/filter.ts';
import type { RunStats } from '../store/contracts/reader.ts';
import type { SearchHit, SearchQuery } from '../store/contracts/search.ts';
import type { ReadContext } from './loaders.ts';
import type { AppContext } from './services.ts';

export const MAX_PREFIX_MATCHES = 10;

type RunOrPart = DebugRun | CheckpointHeader | ToolStep<CheckpointHeader>;

/** All that has an id. */
export type AnyNode = RunOrPart | Session | Experiment;

async function findRunOrPart({ loaders }: ReadContext, id: string): Promise<RunOrPart | undefined> {
  const [run, checkpoint, call] = await Promise.all([loaders.run(id), loaders.checkpoint(id), loaders.toolCall(id)]);
  return run ?? checkpoint ?? call;
}

export async function findById(context: ReadContext, id: string): Promise<AnyNode | undefined> {
  const node = await findRunOrPart(context, id);
  if (node) return node;
  const session = sessionWithId(id);
  if (!session) return context.services.experiments.get(id);
  return (await context.loaders.counts.load(turnsOf(session))) > 0 ? session : undefined;
}

/** Gives only runs and their parts, which is what programs take the matches for. A whole id has no other match. */
export async function findByPrefix(context: ReadContext, prefix: string): Promise<RunOrPart[]> {
  const { loaders, services } = context;
  const exact = await findRunOrPart(context, prefix);
  if (exact) return [exact];
  const runs = await loaders.queries.load({ filter: { idPrefix: prefix }, limit: MAX_PREFIX_MATCHES });
  const ids = await services.store.reader.checkpointIdsStartingWith(prefix, MAX_PREFIX_MATCHES);
  const checkpoints = await Promise.all(ids.map((id) => loaders.checkpoint(id)));
  return [...runs, ...checkpoints.filter((checkpoint) => checkpoint !== undefined)];
}

export function searchText({ services, gone }: AppContext, query: SearchQuery): Promise<SearchHit[]> {
  return services.search.search({ ...query, signal: gone });
}

export function statsOf({ services, gone }: AppContext, filter: RunFilter): Promise<RunStats> {
  return services.store.reader.stats(filter, gone);
}

/** Oldest first. */
export async function forksAt(
  { loaders }: ReadContext,
  { runId, checkpointId }: CheckpointHeader,
): Promise<DebugRun[]> {
  const forks = await loaders.queries.load({ filter: { parentRunId: runId }, first: 'oldest' });
  return forks.filter(({ fork }) => fork?.config.sourceCheckpointId === checkpointId);
}
