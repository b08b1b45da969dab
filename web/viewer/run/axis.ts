import { duration } from '../format.ts';

export interface Axis {
  from: number;
  span: number;
  /** The time between two ticks. */
  interval: number;
  ticks: { at: number; label: string }[];
}

const SECOND = 1000;
const MINUTE = 60 * SECOND;
const HOUR = 60 * MINUTE;
const MAX_TICKS = 4;
const INTERVALS = [
  ...[1, 2, 5, 10, 20, 50, 100, 200, 500],
  ...[SECOND, MINUTE].flatMap((unit) => [1, 2, 5, 10, 15, 30].map((n) => n * unit)),
];

/** The least difference that a label can show at this time. */
const resolutionAt = (ms: number): number => (ms > HOUR ? MINUTE : ms > MINUTE ? SECOND : ms > SECOND ? 100 : 1);

/** An axis that holds these steps, and starts on a tick. */
export function axisOf(steps: readonly { start: number; length: number }[]): Axis {
  const end = steps.reduce((latest, { start, length }) => Math.max(latest, start + length), 1);
  const start = steps.reduce((earliest, step) => Math.min(earliest, step.start), end - 1);
  const least = Math.max((end - start) / MAX_TICKS, resolutionAt(end));
  const interval = INTERVALS.find((ms) => ms >= least) ?? Math.ceil(least / HOUR) * HOUR;
  const from = Math.floor(start / interval) * interval;
  const span = end - from;
  // A tick close to the end would have no room for its label.
  const ticks = Array.from({ length: Math.ceil((0.85 * span) / interval) }, (_, n) => from + n * interval);
  return {
    from,
    span,
    interval,
    ticks: ticks.map((at) => ({ at, label: at === 0 ? '0' : duration(at).replace(/\.0| 0[sm]$/, '') })),
  };
}
