import { join } from 'node:path';
import { apart } from '../support/apart.ts';
import { figure, median, type Row, spread, table, verdict } from '../support/report.ts';

const EVENTS = 400;
const FOLLOWED_STEPS = 100;

/** What a subscriber's events cost in a long run, and in an old one. The store holds 100 runs in memory. */
export const following: Row = async ({ dir, quick }) => {
  const [short, long, trials] = quick ? [300, 1500, 1] : [1000, 5000, 5];
  const storeDir = join(dir, 'events');
  await apart('long-runs.fill', storeDir, { short, long });
  const [inShort = [], inLong = []] = await apart<number[][]>(
    'long-runs.lastEvents',
    storeDir,
    ['short', 'long'],
    EVENTS,
    trials + 2,
  );
  const after = { 90: [] as number[], 110: [] as number[] };
  for (let trial = 0; trial < trials; trial += 1) {
    for (const newer of trial % 2 ? ([110, 90] as const) : ([90, 110] as const)) {
      after[newer].push(
        await apart('long-runs.followOld', join(dir, `${newer}-${trial}`), long, newer, FOLLOWED_STEPS),
      );
    }
  }
  table(
    ['With `toolCall` selected', 'ms'],
    [
      [`${EVENTS} events at ${figure(short)} steps`, spread(inShort)],
      [`${EVENTS} events at ${figure(long)} steps`, spread(inLong)],
      ...Object.entries(after).map(([newer, times]) => [
        `${FOLLOWED_STEPS} more steps of two ${figure(long)}-step runs, after ${newer} newer runs`,
        spread(times),
      ]),
    ],
  );
  verdict('events in a run five times as long', median(inLong) / median(inShort), 'at most', 1.5);
  verdict(
    'following two old runs, after 110 newer ones against 90',
    median(after[110]) / median(after[90]),
    'at most',
    1.5,
  );
};
