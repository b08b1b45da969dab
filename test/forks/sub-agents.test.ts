import { expect, it } from 'vitest';
import { fileBench, folderWith, recordJob } from './file-world.ts';

const spawn = { tool: 'sessions_spawn', args: { task: 'Sum the sales.', collect: true } };
const wait = (timeoutSeconds) => ({ tool: 'agents_wait', args: { ids: ['child'], timeoutSeconds } });

async function basesOf(waiting, config = {}) {
  const bench = await fileBench();
  await recordJob(bench, 'source', folderWith({ 'AGENTS.md': 'Be brief.\n' }), [[spawn], [wait(30)]]);
  const { results } = await bench.forkWith([[spawn], [waiting]], { modelOverride: { mode: 'live' }, ...config });
  return results.map(({ basis }) => basis);
}

it("a sub-agent's answer is the same however long the fork would wait for it", async () => {
  expect(await basesOf(wait(60))).toEqual(['reused', 'similar']);
});

it("a sub-agent's answer is stale once its instructions have changed", async () => {
  const edits = { files: [{ path: 'AGENTS.md', append: 'Amounts are in euros.' }] };
  expect(await basesOf(wait(30), { edits })).toEqual(['reused', 'stale']);
  expect(await basesOf(wait(60), { edits })).toEqual(['reused', 'stale']);
});
