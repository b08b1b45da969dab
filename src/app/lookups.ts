import type { CheckpointHeader } from '../model/checkpoint.ts';
import type { Experiment } from '../model/experiment.ts';
import { CHECKPOINT, RUN_ID_PREFIXES } from '../model/ids.ts';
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
  /** Each spelling is one range of an index, which a search inside the ids would not be. */
  async function matches<T>(kinds: string[], find: (start: string, limit: number) => Promise<T[]>): Promise<T[]> {
    const starts = prefix === '' ? [prefix] : [prefix, ...kinds.map((kind) => kind + prefix)];
    return (await Promise.all(starts.map((start) => find(start, MAX_PREFIX_MATCHES))))
      .flat()
      .slice(0, MAX_PREFIX_MATCHES);
  }
  const runs = await matches(RUN_ID_PREFIXES, (idPrefix, limit) =>
    loaders.queries.load({ filter: { idPrefix }, limit }),
  );
  const ids = await matches([CHECKPOINT], (start, limit) =>
    services.store.reader.checkpointIdsStartingWith(start, limit),
  );
  const checkpoints = await Promise.all([...new Set(ids)].map((id) => loaders.checkpoint(id)));
  // `c` starts both the id `chatcmpl_c…` and its random part.
  return [
    ...new Map(runs.map((run) => [run.runId, run])).values(),
    ...checkpoints.filter((each) => each !== undefined),
  ];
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
