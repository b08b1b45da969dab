import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { apart } from '../support/apart.ts';
import type { DiskUse } from '../support/measure.ts';
import { figure, median, megabytes, type Row, spread, table, verdict } from '../support/report.ts';

type Forked = DiskUse & { times: number[] };

/** Forks at the end of a long run: what one takes on disk and in time, and what many do to a search. */
export const forks: Row = async ({ dir, quick }) => {
  const [steps, stored, trials] = quick ? [300, 20, 3] : [1000, 135, 5];
  const [warm, alone, forked, long] = [join(dir, 'warm'), join(dir, 'alone'), join(dir, 'forked'), join(dir, 'long')];
  await apart('long-runs.fill', warm, { warm: 200 });
  const empty = await apart<DiskUse>('long-runs.fill', join(dir, 'empty'), { empty: 2 });
  const source = await apart<DiskUse>('long-runs.fill', alone, { source: steps });
  await apart('long-runs.fill', long, { source: 10 * steps });
  cpSync(alone, forked, { recursive: true });

  const few = await apart<Forked>('long-runs.forks', forked, 'source', trials, warm);
  const ofLong = await apart<Forked>('long-runs.forks', long, 'source', trials, warm);
  const added = (part: 'bytes' | 'search', after: DiskUse, before: DiskUse): number => after[part] - before[part];
  table(
    [`${figure(steps)} steps, MB`, 'In all', 'Of that, the search index'],
    [
      ['The run', megabytes(added('bytes', source, empty)), megabytes(added('search', source, empty))],
      [
        'A fork at its end',
        ...(['bytes', 'search'] as const).map((part) => megabytes(added(part, few, source) / trials)),
      ],
    ],
  );
  table(
    [`A fork at the end, ${trials} trials`, 'ms'],
    [
      [`${figure(steps)} steps`, spread(few.times)],
      [`${figure(10 * steps)} steps`, spread(ofLong.times)],
    ],
  );

  await apart('long-runs.forks', forked, 'source', stored - trials, warm);
  const searches = Object.entries(await apart<Record<string, number[]>>('long-runs.searches', [alone, forked]));
  table(
    ['A search, ms', 'No forks', `${stored} forks`],
    searches.map(([name, times]) => [name, ...times.map(figure)]),
  );
  verdict(
    'a fork on disk, against its source',
    added('bytes', few, source) / trials / added('bytes', source, empty),
    'at most',
    0.2,
  );
  verdict('a fork of ten times the steps', median(ofLong.times) / median(few.times), 'at most', 12);
  for (const [name, [without = 0, among = 0]] of searches) verdict(`a search ${name}`, among / without, 'at most', 2);
};
