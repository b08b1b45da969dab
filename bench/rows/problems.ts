import { join } from 'node:path';
import { Postgres, query } from '../../demo/harness/postgres.ts';
import { apart } from '../support/apart.ts';
import { figure, median, type Row, spread, table, verdict } from '../support/report.ts';
import type { Place } from '../work/problems.ts';

const FEW = 1000;

async function firstPage(where: string, quick: boolean, placeFor: (count: number) => Promise<Place>): Promise<void> {
  const counts = [FEW, quick ? 5000 : 100_000];
  const places: Place[] = [];
  for (const count of counts) {
    const place = await placeFor(count);
    await apart('problems.fill', place, count);
    if (place.databaseUrl) await query(place.databaseUrl, 'VACUUM ANALYZE');
    places.push(place);
  }
  const [few = [], lots = []] = await apart<number[][]>('problems.firstPages', places);
  table(
    ['ms', ...counts.map((count) => `${figure(count)} runs`)],
    [[`The first page, ${where}`, spread(few), spread(lots)]],
  );
  verdict(`the first page of problems, ${where}`, median(lots) / median(few), 'at most', 2);
}

/** The viewer's first page in a large store beside a small one, and what keeping it current adds to recording. */
export const problems: Row = async ({ dir, quick }) => {
  const [runs, trials] = quick ? [200, 1] : [500, 3];
  const samples: { recordingMs: number; markingMs: number }[] = [];
  for (let trial = 0; trial < trials; trial += 1) {
    samples.push(await apart('problems.keepingCurrent', join(dir, `trial-${trial}`), runs));
  }
  const [recording, marking] = [samples.map((each) => each.recordingMs), samples.map((each) => each.markingMs)];
  table(
    [`${runs} runs`, 'CPU ms'],
    [
      ['Recording', spread(recording)],
      ['Finding and storing their problems', spread(marking)],
    ],
  );
  verdict('keeping problems current, against recording', median(marking) / median(recording), 'at most', 0.1);
  await firstPage('on disk', quick, async (count) => ({ storeDir: join(dir, String(count)) }));
};

export const fleetProblems: Row = async ({ dir, quick }) => {
  const postgres = await Postgres.start();
  try {
    await firstPage('on PostgreSQL', quick, async (count) => ({
      storeDir: join(dir, String(count)),
      databaseUrl: await postgres.createDatabase(),
    }));
  } finally {
    await postgres.dispose();
  }
};
