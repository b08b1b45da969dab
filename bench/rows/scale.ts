import { join } from 'node:path';
import { apart } from '../support/apart.ts';
import { figure, median, type Row, spread, table, verdict } from '../support/report.ts';

type Figures = Record<string, number>;

/** A large store beside a small one, through GraphQL. */
export const scale: Row = async ({ dir, quick }) => {
  const [many, trials] = quick ? [10_000, 3] : [100_000, 5];
  const sized = (count: number) => ({ count, storeDir: join(dir, String(count)), probes: [] as Figures[] });
  const [warm, small, large] = [sized(500), sized(1000), sized(many)];
  for (const { storeDir, count } of [large, small, warm]) await apart('many-runs.fill', storeDir, count);
  for (let trial = 0; trial < trials; trial += 1) {
    for (const { storeDir, count, probes } of trial % 2 ? [large, small] : [small, large]) {
      probes.push(await apart('many-runs.probe', storeDir, count, warm.storeDir));
    }
  }
  const rows = Object.keys(small.probes[0] ?? {}).map((name) => {
    const [few = [], lots = []] = [small, large].map(({ probes }) => probes.map((probe) => probe[name] ?? Number.NaN));
    return { name, few, lots };
  });
  table(
    [`${trials} trials`, '1,000 runs', `${figure(many)} runs`],
    rows.map(({ name, few, lots }) => [name, spread(few), spread(lots)]),
  );
  for (const { name, few, lots } of rows.filter((row) => !row.name.startsWith('CPU'))) {
    verdict(name.slice(0, name.lastIndexOf(',')), median(lots) / median(few), 'at most', 2);
  }
  const few = await apart<Figures>('many-runs.upkeep', small.storeDir);
  const lots = await apart<Figures>('many-runs.upkeep', large.storeDir);
  table(
    ['Once, ms', '1,000 runs', `${figure(many)} runs`],
    Object.entries(few).map(([name, ms]) => [name, figure(ms), figure(lots[name] ?? Number.NaN)]),
  );
  const [amongFew = [], amongLots = []] = await apart<number[][]>('many-runs.freeing', [small, large]);
  table(
    ['ms', '1,000 runs', `${figure(many)} runs`],
    [['Deleting one run, until its space is free', spread(amongFew), spread(amongLots)]],
  );
  verdict('freeing one deleted run', median(amongLots) / median(amongFew), 'at most', 3);
};
