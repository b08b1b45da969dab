import { join } from 'node:path';
import { prepareKills, shareOf } from '../../test/store/crash/trial.ts';
import { figure, median, type Row, sum, table } from '../support/report.ts';

/** `kill -9` at seeded moments. A broken promise throws, with the job and the number of the kill. */
export const kills: Row = async ({ dir, quick }) => {
  const rows = [];
  const lostMs: number[] = [];
  for (const [job, count] of Object.entries(
    quick ? { recording: 4, import: 3, prune: 3 } : { recording: 100, import: 50, prune: 50 },
  )) {
    const killAt = await prepareKills(job, join(dir, job));
    const outcomes = [];
    for (let n = 0; n < count; n += 1) {
      outcomes.push(
        await killAt(shareOf(job, n)).catch((cause: unknown) => {
          throw new Error(`Kill ${n} during ${job} did harm.`, { cause });
        }),
      );
    }
    if (job === 'recording') lostMs.push(...outcomes.map((outcome) => outcome.lostMs));
    const midWork = outcomes.filter((outcome) => outcome.midWork).length;
    rows.push([job, count, midWork, figure(sum(outcomes.map((outcome) => outcome.announced)))]);
  }
  table(['During', 'Kills survived', 'Of them in mid-work', 'Announced checkpoints, all found whole'], rows);
  console.log(
    `Age of the oldest unannounced step lost: median ${median(lostMs)} ms, at most ${Math.max(...lostMs)} ms`,
  );
};
