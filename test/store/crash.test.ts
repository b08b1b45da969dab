import { join } from 'node:path';
import { describe, expect, it, onTestFinished } from 'vitest';
import { CheckpointStore } from '../../src/store/checkpoint-store.ts';
import { scratchDir, scratchStore } from '../support/scratch.ts';
import { prepareKills, shareOf, startVictim } from './crash/trial.ts';

const KILLS = 4;

describe('after kill -9', () => {
  it.each(['recording', 'import', 'prune'])(
    'during %s, the store opens, all that was announced is whole, and open runs are interrupted',
    async (job) => {
      const killAt = await prepareKills(job, scratchDir());
      const outcomes = [];
      for (let n = 0; n < KILLS; n += 1) outcomes.push(await killAt((n + shareOf(job, n)) / KILLS));
      expect(outcomes.some((outcome) => outcome.midWork)).toBe(true);
    },
    120_000,
  );
});

describe('a second process', () => {
  it('is refused clearly while the first lives, and let in once it is dead', async () => {
    const storeDir = scratchDir();
    const first = startVictim('recording', storeDir, join(scratchDir(), 'log'));
    onTestFinished(async () => void (await first.kill()));
    await first.started;

    await expect(new CheckpointStore({ storeDir }).init()).rejects.toMatchObject({
      code: 'CONFLICT',
      message: expect.stringContaining('Another process is using the store'),
    });
    await first.done;
    await first.kill();
    const { store } = await scratchStore({ storeDir });
    expect((await store.listRuns()).map((run) => run.status)).toEqual(Array(12).fill('completed'));
  });
});
