import type { Loaders } from '../src/app/loaders.ts';
import type { DebugRun } from '../src/model/run.ts';
import type { RunFilter, RunMeasure, RunPosition } from '../src/store/contracts/filter.ts';
import { MEASURES } from '../src/store/run-order.ts';
import { badCursor, keyedPage, type Page, type PageArgs } from './paging.ts';

function cursorOf(run: DebugRun, by: RunMeasure | undefined): string {
  const measure = by ? `${by}=${MEASURES[by].of(run)} ` : '';
  return Buffer.from(`${measure}${run.startedAt} ${run.runId}`).toString('base64url');
}

function positionOf(cursor: string | undefined, name: string, by: RunMeasure | undefined): RunPosition | undefined {
  if (cursor === undefined) return undefined;
  const [, order, measure = 0, startedAt, runId] =
    /^(?:(\w+)=([\d.e+-]+) )?(-?[\d.]+) (.+)$/s.exec(Buffer.from(cursor, 'base64url').toString()) ?? [];
  if (runId === undefined || order !== by || !Number.isFinite(Number(measure) + Number(startedAt)))
    throw badCursor(name);
  return { startedAt: Number(startedAt), runId, ...(by && { measure: Number(measure) }) };
}

export function runPage(
  loaders: Loaders,
  args: PageArgs,
  filter: RunFilter,
  order: 'newest' | 'oldest',
  by?: RunMeasure,
): Page<DebugRun> {
  return keyedPage(args, {
    cursorOf: (run) => cursorOf(run, by),
    count: () => loaders.counts.load(filter),
    async read({ after, before, backward, limit }) {
      const bounds = [positionOf(after, 'after', by), positionOf(before, 'before', by)];
      const [olderThan, newerThan] = order === 'newest' ? bounds : bounds.reverse();
      const first = (order === 'newest') !== backward ? 'newest' : 'oldest';
      return loaders.queries.load({ filter, order: by, olderThan, newerThan, first, limit });
    },
  });
}
