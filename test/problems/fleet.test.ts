import { cpSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { cli, scratchFile } from '../cli/support.ts';
import { patiently } from '../process/support.ts';
import { query, usePostgres } from '../support/postgres.ts';
import { scratchDir } from '../support/scratch.ts';
import { startService } from '../support/service.ts';
import { looping, priced, problemBench, problemsOf } from './support.ts';

const postgres = usePostgres();
const SLOW = { timeout: 240_000 };
const released = (name) => join(import.meta.dirname, '../fixtures/release-0.2.0', name);

async function serverOn(databaseUrl: string) {
  const service = await startService({ host: { databaseUrl } });
  const ocdt = (...argv) => cli(argv, { env: { OCDT_STORE_DIR: service.storeDir } });
  return { ...service, ...problemsOf(service), ocdt };
}

test(
  "a fleet joins its gateways' problems, names the command for one of them, and learns of a fix there",
  SLOW,
  async () => {
    const url = await postgres.server.createDatabase();
    const fleet = await serverOn(url);
    const [east, west] = [
      await problemBench({ mirror: { url, name: 'east' } }),
      await problemBench({ mirror: { url, name: 'west' } }),
    ];
    const steps = (cost) => [...looping('read_notes').slice(0, -1), { text: 'Done.', usage: priced(10, cost) }];
    await east.record({ runId: 'same', at: 1000, steps: steps(1) });
    await west.record({ runId: "it's; $(mine)", at: 2000, steps: steps(2) });

    const [problem] = await patiently(async () => {
      const all = await fleet.problems();
      expect(all).toMatchObject([
        { kind: 'LOOP', runCount: 2, spend: { cost: 3 }, action: { kind: 'WHY', run: { gateway: 'west' } } },
      ]);
      return all;
    });
    expect(problem.agents.nodes.map(({ gateway }) => gateway)).toEqual(['east', 'west']);
    expect(problem.action.command).toContain(`ocdt why 'it'\\''s; $(mine)' --expect`);
    expect((await west.problems())[0]).toMatchObject({ id: problem.id, action: { command: problem.action.command } });
    expect((await fleet.ocdt('problems')).stdout).toMatch(
      /main on east, main on west.*On the gateway west:\n\s+ocdt why/s,
    );
    expect((await fleet.ocdt('stats', '--by', 'gateway')).stdout).toMatch(
      /west .*\$2\.00 +█{24}\neast .*\$1\.00 +█{12}\n/,
    );

    const appliedFix = { experimentId: 'exp-1', at: 3000, expect: problem.action.expect };
    await east.store.updateRun('same', { appliedFix });
    await patiently(async () => expect(await fleet.store.problems.notes()).toHaveLength(1));
    expect(await fleet.states()).toEqual(['OPEN']);
    await west.store.updateRun("it's; $(mine)", { appliedFix });
    await patiently(async () => expect(await fleet.states()).toEqual(['FIXED']));
    await east.record({ runId: 'again', at: 4000, steps: steps(1) });
    await patiently(async () => expect(await fleet.states()).toEqual(['RETURNED']));
    expect(await fleet.change('dismiss', problem.id)).toBe('DISMISSED');
    expect(await (await serverOn(url)).states()).toEqual(['DISMISSED']);

    for (const runId of ['same', 'again']) await east.store.upkeep.deleteRun(runId);
    await west.store.upkeep.deleteRun("it's; $(mine)");
    await patiently(async () => expect(await fleet.states()).toEqual([]));
  },
);

test("a fleet's server finds the problems of its own imports, which no gateway can rerun", SLOW, async () => {
  const fleet = await serverOn(await postgres.server.createDatabase());
  await fleet.ocdt('import', join(import.meta.dirname, '../findings/fixtures/heartbeat-loop.jsonl'));
  await patiently(async () =>
    expect(await fleet.problems()).toContainEqual(
      expect.objectContaining({ kind: 'LOOP', action: expect.objectContaining({ kind: 'SHOW' }) }),
    ),
  );
  expect((await fleet.ocdt('runs', '--finding', 'loop', '--json')).json()).toHaveLength(1);
});

/** The release's own runs have no problem, so its recorded one is made to have failed. */
const FAILED = { status: 'failed', error: 'The provider said 402.' };
const EXPECTED = { kind: 'ERROR', title: 'Runs fail with "The provider said 402."', runCount: 1 };

test('the tables of 0.2.0 get their problems and their order by time', SLOW, async () => {
  const url = await postgres.server.createDatabase();
  await query(url, readFileSync(released('fleet.sql'), 'utf8'));
  await query(
    url,
    `UPDATE ocdt.runs SET status = 'failed', doc = (doc::jsonb || '${JSON.stringify(FAILED)}')::text WHERE id = 'job@office'`,
  );
  const fleet = await serverOn(url);
  await patiently(async () => expect(await fleet.problems()).toContainEqual(expect.objectContaining(EXPECTED)));
  const times = (await fleet.ocdt('runs', '--sort', 'time', '--json')).json().map(({ durationMs }) => durationMs);
  expect(new Set(times).size).toBeGreaterThan(2);
  expect(times).toEqual(times.toSorted((a, b) => b - a));
  expect((await fleet.store.getRun('job@office')).incomplete).toBeUndefined();
});

test('a store of 0.2.0 gets its problems', SLOW, async () => {
  const storeDir = scratchDir();
  cpSync(released('store'), storeDir, { recursive: true });
  const folder = join(storeDir, 'job');
  scratchFile(
    'run.json',
    JSON.stringify({ ...JSON.parse(readFileSync(join(folder, 'run.json'), 'utf8')), ...FAILED }),
    folder,
  );
  const { problems } = await problemBench({ storeDir });
  await patiently(async () => expect(await problems()).toContainEqual(expect.objectContaining(EXPECTED)));
});
