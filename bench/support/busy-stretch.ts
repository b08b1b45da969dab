import type { Profiler } from 'node:inspector';

/** The samples of the longest stretch in which the thread was never idle. */
export function longestBusyStretch({ samples = [], timeDeltas = [], ...profile }: Profiler.Profile): Profiler.Profile {
  const idle = new Set(
    profile.nodes.filter(({ callFrame }) => callFrame.functionName === '(idle)').map(({ id }) => id),
  );
  let longest = { from: 0, to: 0, microseconds: 0 };
  let current = longest;
  // Starting the profiler holds the thread too.
  const firstIdle = samples.findIndex((id) => idle.has(id));
  for (const [n, id] of samples.entries()) {
    if (n < firstIdle) continue;
    current = idle.has(id)
      ? { from: n + 1, to: n + 1, microseconds: 0 }
      : { from: current.from, to: n + 1, microseconds: current.microseconds + (timeDeltas[n] ?? 0) };
    if (current.microseconds > longest.microseconds) longest = current;
  }
  const { from, to } = longest;
  return { ...profile, samples: samples.slice(from, to), timeDeltas: timeDeltas.slice(from, to) };
}
