import { describe, expect, it } from 'vitest';
import { REPORT, setUp } from './support.ts';

/** A service with no model or tools, and runs as a fleet's store names them. */
async function withCopies() {
  const service = await setUp({ empty: true, host: {} });
  for (const gateway of ['east', 'west']) {
    await service.record({ runId: `r1@${gateway}` });
    await service.store.updateRun(`r1@${gateway}`, { gateway });
  }
  return service;
}

describe('a run that was copied from a gateway', () => {
  it('names it, also in its short id', async () => {
    const { ocdt, record } = await withCopies();
    expect((await ocdt('runs')).stdout).toMatch(/GATEWAY.*\nr1@west .* west /);
    expect((await ocdt('show', 'r1@east')).stdout).toMatch(/^Gateway +east$/m);
    for (const gateway of ['east', 'west']) await record({ runId: `${REPORT}@${gateway}` });
    expect((await ocdt('runs')).stdout).toMatch(/^3f2a91c0@west /m);
    expect((await ocdt('show', '3f2a91c0@west', '--json')).json().id).toBe(`${REPORT}@west`);
    expect((await ocdt('show', '3f2a')).stderr).toContain('fits more than one');
  });

  it('is forked live only there, and so is a fork of it that was made here', async () => {
    const { ocdt, store, post, signed } = await withCopies();
    const advice = 'ask the gateway "east", which has the run as "r1".';
    const { run } = (await ocdt('fork', 'r1@east', '--captured', '--json')).json();
    for (const id of ['r1@east', run.id]) {
      expect(await ocdt('fork', id)).toMatchObject({ code: 2, stderr: expect.stringContaining(advice) });
    }
    const [, { checkpointId }] = await store.getCheckpoints('r1@east');
    const { body } = await post('/fork', { sourceRunId: 'r1@east', sourceCheckpointId: checkpointId }, signed);
    expect(body.error).toMatchObject({ code: 'UNSUPPORTED', message: expect.stringContaining(advice) });
  });

  it('is still there once its copy is deleted, and delete says so', async () => {
    const { ocdt } = await withCopies();
    expect(await ocdt('delete', 'r1@west')).toMatchObject({
      code: 0,
      stderr: expect.stringContaining('on the gateway "west"'),
    });
  });
});
