import { DAY_MS } from '../client/amounts.ts';

const WEEK = 7;
export const TREND_DAYS = 2 * WEEK;
/** One run more or less is chance, and so is a small step from a large number. */
const MIN_STEP = 2;
const MIN_FACTOR = 1.5;

export type TrendDirection = 'new' | 'rising' | 'steady' | 'falling' | 'quiet';

export interface Trend {
  direction: TrendDirection;
  /** Runs on each of the last days in UTC. Today is the last. */
  runsByDay: number[];
}

export const firstDayOfTrend = (now: number): number => Math.floor(now / DAY_MS) - TREND_DAYS + 1;

const exceeds = (a: number, b: number): boolean => a >= b + MIN_STEP && a >= b * MIN_FACTOR;

/** Compares the last week with the one before. */
export function trendOf(days: readonly { day: number; runs: number }[], firstSeenAt: number, now: number): Trend {
  const firstDay = firstDayOfTrend(now);
  const runsByDay = Array.from({ length: TREND_DAYS }, () => 0);
  // A gateway's clock can be ahead of this one.
  for (const { day, runs } of days) {
    const at = Math.min(day - firstDay, TREND_DAYS - 1);
    runsByDay[at] = (runsByDay[at] ?? 0) + runs;
  }
  const [before = 0, lately = 0] = [runsByDay.slice(0, WEEK), runsByDay.slice(WEEK)].map((week) =>
    week.reduce((sum, runs) => sum + runs, 0),
  );
  const directions: [TrendDirection, boolean][] = [
    ['quiet', lately === 0],
    ['new', firstSeenAt >= (firstDay + WEEK) * DAY_MS],
    ['rising', exceeds(lately, before)],
    ['falling', exceeds(before, lately)],
  ];
  return { runsByDay, direction: directions.find(([, holds]) => holds)?.[0] ?? 'steady' };
}
