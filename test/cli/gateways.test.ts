import { describe, expect, it, vi } from 'vitest';
import { usePostgres } from '../support/postgres.ts';
import { startService } from '../support/service.ts';
import { cli, deadUrl, REPORT, setUp } from './support.ts';

const postgres = usePostgres();
const soon = (check) => vi.waitFor(check, { timeout: 60_000, interval: 100 });

/** Two gateways that have each recorded a run under the same id, and a server over their database. */
async function startFleet() {
  const url = await postgres.server.createDatabase();
  const east = await setUp({ mirror: { url, name: 'east' } });
  await setUp({ mirror: { url, name: 'west' } });
  const server = await startService({ host: { databaseUrl: url } });
  const ocdt = (...argv: string[]) => cli(argv, { env: { OCDT_STORE_DIR: server.storeDir } });
  const ids = async (...argv: string[]) => (await ocdt('runs', '--json', ...argv)).json().map(({ id }) => id);
  await soon(async () => expect(await ids('--status', 'completed')).toHaveLength(2));
  return { ...server, east, ocdt, ids };
}

describe('the command in a fleet', { timeout: 240_000 }, () => {
  it("names each run's gateway, also in its short id, and picks runs by it", async () => {
    const { ocdt, ids, call, signed } = await startFleet();
    expect((await ocdt('runs')).stdout).toMatch(/GATEWAY.*^3f2a91c0@west [^\n]* west /ms);
    expect((await ocdt('show', '3f2a91c0@east')).stdout).toMatch(/^Gateway +east$/m);
    expect((await ocdt('show', '3f2a')).stderr).toContain('fits more than one');
    expect(await ids('--gateway', 'east')).toEqual([`${REPORT}@east`]);
    expect((await call('/runs?gateway=west', { headers: signed })).body.runs).toMatchObject([{ gateway: 'west' }]);
    expect((await ocdt('diff', '3f2a@east', '3f2a@west')).code).toBe(0);
  });

  it('says which gateway to ask for a live fork, of a fork that was made on the server too', async () => {
    const { ocdt, store, post, signed } = await startFleet();
    const advice = `ask the gateway "east", which has the run as "${REPORT}".`;
    const { run } = (await ocdt('fork', '3f2a@east', '--captured', '--json')).json();
    for (const id of ['3f2a@east', run.id]) {
      expect(await ocdt('fork', id)).toMatchObject({ code: 2, stderr: expect.stringContaining(advice) });
    }
    const [, { runId, checkpointId }] = await store.getCheckpoints(`${REPORT}@east`);
    const { body } = await post('/fork', { sourceRunId: runId, sourceCheckpointId: checkpointId }, signed);
    expect(body.error).toMatchObject({ code: 'UNSUPPORTED', message: expect.stringContaining(advice) });
  });

  it('deletes both copies on a gateway and one on the server, and says so', async () => {
    const { ocdt, ids, east } = await startFleet();
    await soon(async () => expect((await east.ocdt('doctor')).stdout).toContain('The mirror is keeping up.'));
    expect((await east.ocdt('delete', 'last')).stderr).toContain("The mirror's copy follows");
    await soon(async () => expect(await ids()).toEqual([`${REPORT}@west`]));
    expect(await ocdt('delete', '3f2a')).toMatchObject({
      code: 0,
      stderr: expect.stringContaining('on the gateway "west"'),
    });
  });

  it('shows why the mirror is held up, without its password, and warns of what it lacks', async () => {
    const url = `${(await deadUrl()).replace('http://', 'postgres://ocdt:hunter2@')}/fleet`;
    const { ocdt, record } = await setUp({ mirror: { url, name: 'east' } });
    await record({ runId: 'other' });
    await soon(async () => expect((await ocdt('doctor')).stdout).toMatch(/The mirror is held up, \d+ changes behind/));
    expect(await ocdt('doctor')).toMatchObject({ code: 1, stdout: expect.not.stringContaining('hunter2') });
    expect((await ocdt('prune', '--max-size', '0MB', '--dry-run')).stderr).toContain('no whole copy of 2 of them');
    expect((await ocdt('delete', 'other')).stderr).toContain('The mirror keeps its copy until it can be reached');
  });
});
