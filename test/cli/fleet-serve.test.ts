import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { readServiceUrl } from '../../src/client/local/token.ts';
import { jsonl, TWO_TURNS, transcript } from '../import/files.ts';
import { patiently } from '../process/support.ts';
import { usePostgres } from '../support/postgres.ts';
import { scratchDir } from '../support/scratch.ts';
import { startService } from '../support/service.ts';
import { cli, spawnCli } from './support.ts';

const postgres = usePostgres();

async function serve(args, env = {}) {
  const home = scratchDir();
  const server = spawnCli(['serve', '--port', '0', '--json', ...args], { HOME: home, ...env });
  const printed = await patiently(() => JSON.parse(server.printed.stdout || server.printed.stderr));
  const ocdt = async (...argv) => JSON.parse((await cli([...argv, '--json', '--store-dir', printed.storeDir])).stdout);
  return { ...server, ...printed, home, ocdt };
}

describe("ocdt serve over a fleet's database", { timeout: 240_000 }, () => {
  test("lists the gateways' runs, asks for the token for everything, and stops cleanly", async () => {
    const url = await postgres.server.createDatabase();
    for (const name of ['east', 'west']) {
      const { hooks } = await startService({ mirror: { url, name } });
      hooks.llmInput({ runId: 'same', prompt: `Hello from the ${name}` });
      hooks.llmOutput({ runId: 'same', output: 'Hello.' });
      hooks.agentEnd({ runId: 'same' });
    }
    const server = await serve([], { OCDT_DATABASE_URL: url });
    expect(server.storeDir).toBe(join(server.home, '.ocdt', 'fleet'));
    await patiently(async () => {
      const runs = await server.ocdt('runs', '--status', 'completed');
      expect(runs.map(({ id }) => id).sort()).toEqual(['same@east', 'same@west']);
    });
    expect(JSON.stringify(await server.ocdt('doctor'))).toContain("shows a fleet's database");
    expect((await fetch(`${server.url}/runs`)).status).toBe(401);
    expect((await server.ocdt('fork', 'same@east', '--captured')).run.status).toBe('COMPLETED');

    server.child.kill('SIGINT');
    const { code, stdout, stderr } = await server.ended;
    expect([code, stderr, readServiceUrl(server.storeDir)]).toEqual([0, '', undefined]);
    expect(stdout).not.toContain(postgres.server.password);
  });

  test('keeps a file out of the database unless the flag names that', async () => {
    const url = await postgres.server.createDatabase();
    const file = join(scratchDir(), 'session.jsonl');
    writeFileSync(file, jsonl(transcript(TWO_TURNS)));
    expect(await serve([file], { OCDT_DATABASE_URL: url })).toMatchObject({ scratch: true });
    const other = await serve(['--database-url', url]);
    expect(await other.ocdt('runs')).toEqual([]);
    await serve([file, '--database-url', url]);
    expect(await other.ocdt('runs')).toHaveLength(2);
  });

  test('with --keep-for, deletes the older runs by itself', async () => {
    const url = await postgres.server.createDatabase();
    const { store } = await startService({ mirror: { url, name: 'east' } });
    for (const [runId, startedAt] of Object.entries({ old: 1, new: Date.now() })) {
      await store.saveRun({ runId, mode: 'live', status: 'completed', startedAt });
    }
    const plain = await serve(['--database-url', url]);
    const ids = async () => (await plain.ocdt('runs')).map(({ id }) => id);
    await patiently(async () => expect(await ids()).toHaveLength(2));
    await serve(['--database-url', url, '--keep-for', '30d']);
    await patiently(async () => expect(await ids()).toEqual(['new@east']));
  });

  test("names the cause of a failure, without the password, and leaves a store's folder alone", async () => {
    const refusal = async (...args) => {
      const { code, stderr } = await spawnCli(['serve', '--port', '0', ...args], { HOME: scratchDir() }).ended;
      expect([code, stderr.includes(postgres.server.password)]).toEqual([2, false]);
      return stderr;
    };
    const url = postgres.server.urlOf('missing');
    expect(await refusal('--database-url', url)).toMatch(/"missing" does not\s+exist/);
    const { storeDir } = await startService();
    expect(await refusal('--database-url', url, '--store-dir', storeDir)).toContain('is a store');
  });
});
