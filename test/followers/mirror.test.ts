import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { cpSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, it, onTestFinished } from 'vitest';
import { OUTDATED } from '../../src/store/postgres/schema/functions.ts';
import { prune } from '../../src/store/retention.ts';
import { finishedRun, inherit, noise } from '../store/helpers.ts';
import { query, usePostgres } from '../support/postgres.ts';
import { scratchDir, scratchStore } from '../support/scratch.ts';
import { recordTurn, userMessage } from '../support/turns.ts';
import { gatewayOn, idsIn, patiently, serverOn, substanceOf } from './fleet.ts';

const postgres = usePostgres();
const countOf = async (url, from) => Number((await query(url, `SELECT count(*) AS n FROM ${from}`))[0].n);

describe('a mirror', () => {
  it('copies earlier and later runs whole, keeps equal ids apart, and stores equal content once', async () => {
    const url = await postgres.server.createDatabase();
    const earlier = await scratchStore();
    recordTurn(earlier.hooks, { runId: 'r', history: [userMessage('Earlier.')] });
    await inherit(earlier.store, 'r', 'fork', 7);
    await earlier.close();
    const [a, b, fleet] = [await gatewayOn(url, 'a', earlier), await gatewayOn(url, 'b'), await serverOn(url)];
    recordTurn(b.hooks, { runId: 'r', prompt: 'Something else' });
    await Promise.all([a.copied(), b.copied()]);

    expect(await idsIn(fleet)).toEqual(['fork@a', 'r@a', 'r@b']);
    expect(await substanceOf(fleet, 'r@a')).toEqual(await substanceOf(a.store, 'r'));
    expect(await substanceOf(fleet, 'fork@a')).toEqual(await substanceOf(a.store, 'fork'));
    expect(await substanceOf(fleet, 'r@b')).toEqual(await substanceOf(b.store, 'r'));
    expect(await fleet.getRun('fork@a')).toMatchObject({ gateway: 'a', parentRunId: 'r@a', status: 'completed' });
    expect(await fleet.reader.count([{ gateway: 'a' }, { gateway: 'b' }])).toEqual([2, 1]);
    expect(await fleet.reader.sessions({ limit: 9 })).toHaveLength(2);
    expect(await countOf(url, `ocdt.content WHERE json LIKE '%/notes/q3.md"}'`)).toBe(1);
    expect(await fleet.textSearch.search({ text: 'was busy', limit: 9 })).toHaveLength(2);
  });

  it("copies a run's marks, which come after its end", async () => {
    const url = await postgres.server.createDatabase();
    const [a, fleet] = [await gatewayOn(url, 'a'), await serverOn(url)];
    recordTurn(a.hooks, { runId: 'r' });
    await a.copied();
    const marks = [{ kind: 'corrected', by: 'model', model: 'cheap/small', quote: 'No', cause: 'day', title: 'Day' }];
    await a.store.updateRun('r', { marks });
    await a.copied();
    expect((await fleet.getRun('r@a')).marks).toEqual(marks);
  });

  it('copies a backlog of several batches whole, though one of them fails', async () => {
    const url = await postgres.server.createDatabase();
    const fleet = await serverOn(url);
    await query(
      url,
      `CREATE SEQUENCE ocdt.batches;
       CREATE FUNCTION ocdt.fail_second() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
         IF nextval('ocdt.batches') = 2 THEN RAISE 'try again' USING ERRCODE = '${OUTDATED}'; END IF;
         RETURN NULL;
       END $$;
       CREATE TRIGGER fail_second AFTER INSERT ON ocdt.checkpoints EXECUTE FUNCTION ocdt.fail_second()`,
    );
    const earlier = await scratchStore();
    const runIds = Array.from({ length: 230 }, (_, n) => `r${n}`);
    for (const runId of runIds) recordTurn(earlier.hooks, { runId, prompt: `Question ${runId}` });
    await earlier.close();
    const a = await gatewayOn(url, 'a', earlier);
    await a.copied();

    expect(await countOf(url, 'ocdt.checkpoints')).toBe(230 * 14);
    expect(await countOf(url, 'ocdt.batches WHERE last_value > 4')).toBe(1);
    for (const runId of runIds) {
      expect(await substanceOf(fleet, `${runId}@a`)).toEqual(await substanceOf(a.store, runId));
    }
  });

  it('keeps NULs, lone surrogates, very long names and a value of 20 MB', async () => {
    const url = await postgres.server.createDatabase();
    const [a, fleet] = [await gatewayOn(url, 'a'), await serverOn(url)];
    const odd = 'a\0b \ud83d';
    const [runId, sessionKey] = [noise(1, 5000), odd + noise(2, 5000)];
    a.hooks.beforeAgentRun({ runId, sessionKey, agentId: odd });
    a.hooks.llmInput({ runId, prompt: odd });
    a.hooks.afterToolCall({ runId, toolCallId: odd, toolName: odd, args: { odd }, result: odd + noise(3, 20_000_000) });
    a.hooks.agentEnd({ runId, error: odd });
    await a.copied();

    const [run] = await fleet.reader.query([{ filter: { agentId: odd, tool: odd, sessionKey: `${sessionKey}@a` } }]);
    expect(run).toMatchObject([{ runId: `${runId}@a`, agentId: odd, error: odd }]);
    const [there, here] = [await substanceOf(fleet, `${runId}@a`), await substanceOf(a.store, runId)];
    expect(JSON.stringify(there) === JSON.stringify(here)).toBe(true);
  });

  it('gives a subscriber each checkpoint once and in order while many gateways commit', async () => {
    const url = await postgres.server.createDatabase();
    const gateways = await Promise.all(['a', 'b', 'c', 'd', 'e', 'f'].map((name) => gatewayOn(url, name)));
    const fleet = await serverOn(url);
    const seen = [];
    let [cursor, reading] = [0, Promise.resolve()];
    fleet.changes.onChange(() => {
      reading = reading.then(async () => {
        const { items, scannedTo } = await fleet.changes.checkpointsAfter(cursor, {}, 10_000);
        seen.push(...items.map(({ item }) => item));
        cursor = scannedTo;
      });
    });
    for (let n = 0; n < 8; n += 1, await sleep(40))
      for (const { hooks } of gateways) recordTurn(hooks, { runId: `r${n}` });

    await expect.poll(() => seen.length, patiently).toBe(6 * 8 * 14);
    await reading;
    const indexes = [...Map.groupBy(seen, ({ runId }) => runId).values()].map((steps) =>
      steps.map(({ index }) => index),
    );
    expect(indexes).toEqual(Array(48).fill([...Array(14).keys()]));
  });
});

describe('a mirror says why it cannot copy, without the password,', () => {
  it('when another gateway has its name, or a copy of its store', async () => {
    const url = await postgres.server.createDatabase();
    const first = await gatewayOn(url, 'a');
    recordTurn(first.hooks, { runId: 'r' });
    await first.copied();
    const storeDir = scratchDir();
    cpSync(first.storeDir, storeDir, { recursive: true });

    expect(await (await gatewayOn(url, 'a')).failure()).toContain('belongs to another gateway');
    expect(await (await gatewayOn(url, 'a', { storeDir })).failure()).toContain('is connected already');
  });

  it('when its options are wrong', async () => {
    const url = await postgres.server.createDatabase();
    const causes = [
      [undefined, 'a', 'no URL'],
      ['postgres://u:hunter2/#@', 'a', 'must have the form'],
      [url.replace(postgres.server.password, 'hunter2'), 'a', 'password authentication failed'],
      [url, 'a b', 'mirror.name'],
    ];
    for (const [given, name, cause] of causes) {
      const { failure, logger } = await gatewayOn(given, name);
      expect(await failure()).toContain(cause);
      expect(logger.lines.join()).not.toContain('hunter2');
    }
  });

  it('when the schema is newer, which a server refuses too', async () => {
    const url = await postgres.server.createDatabase();
    await Promise.all([serverOn(url), serverOn(url), serverOn(url)]);
    await query(url, "COMMENT ON SCHEMA ocdt IS 'ocdt schema 99'");
    expect(await (await gatewayOn(url, 'a')).failure()).toContain('schema version 99');
    await expect(serverOn(url)).rejects.toMatchObject({ code: 'UNSUPPORTED' });
  });
});

describe('nothing is lost or doubled', () => {
  it('when the database crashes and comes back, and a server hears of changes again', async () => {
    const url = await postgres.server.createDatabase();
    const [a, fleet] = [await gatewayOn(url, 'a'), await serverOn(url)];
    recordTurn(a.hooks, { runId: 'before' });
    await a.copied();
    await postgres.server.stop({ crash: true });
    try {
      recordTurn(a.hooks, { runId: 'during' });
      expect(await a.failure()).toContain('PostgreSQL');
      expect(await a.store.getRun('during')).toMatchObject({ status: 'completed' });
      expect((await a.mirror.status()).behind).toBeGreaterThan(13);
      await expect(fleet.listRuns()).rejects.toMatchObject({ code: 'UNAVAILABLE' });
    } finally {
      await postgres.server.start();
    }
    let told = false;
    fleet.changes.onChange(() => {
      told = true;
    });
    recordTurn(a.hooks, { runId: 'after' });
    await a.copied();

    await expect.poll(() => told, patiently).toBe(true);
    expect(await idsIn(fleet)).toEqual(['after@a', 'before@a', 'during@a']);
    expect(await countOf(url, 'ocdt.checkpoints')).toBe(3 * 14);
  });

  it('when a gateway is killed in mid-copy, or copies everything again', async () => {
    const url = await postgres.server.createDatabase();
    const fleet = await serverOn(url);
    const { hooks, storeDir, close } = await scratchStore();
    for (let n = 0; n < 200; n += 1) recordTurn(hooks, { runId: `r${n}`, prompt: `prompt ${n}` });
    await close();
    const script = join(import.meta.dirname, 'mirror-victim.ts');
    const victim = spawn(process.execPath, [script, storeDir, url, 'a'], {
      stdio: ['ignore', 'ignore', 'inherit', 'ipc'],
    });
    onTestFinished(() => void victim.kill('SIGKILL'));
    fleet.changes.onChange(() => victim.kill('SIGKILL'));
    await once(victim, 'exit');
    rmSync(join(storeDir, '.store', 'mirror.cursor'));

    const a = await gatewayOn(url, 'a', { storeDir });
    await a.copied();
    expect(await countOf(url, 'ocdt.checkpoints')).toBe(200 * 14);
    expect(await fleet.reader.count([{}, { status: 'completed' }])).toEqual([200, 200]);
    for (const n of [0, 66, 71, 199])
      expect(await substanceOf(fleet, `r${n}@a`)).toEqual(await substanceOf(a.store, `r${n}`));
  });

  it.each([0, 3])(
    'when a store is put back from before a deletion, and records %i turns before it connects',
    async (turns) => {
      const url = await postgres.server.createDatabase();
      const [first, fleet, backup] = [await gatewayOn(url, 'a'), await serverOn(url), scratchDir()];
      for (const runId of ['deleted', 'deleted-in-the-fleet']) recordTurn(first.hooks, { runId, prompt: runId });
      await first.copied();
      await first.close();
      cpSync(first.storeDir, backup, { recursive: true });
      const later = await gatewayOn(url, 'a', first);
      await later.store.upkeep.deleteRun('deleted');
      await later.copied();
      await later.close();
      await fleet.upkeep.deleteRun('deleted-in-the-fleet@a');
      const offline = await scratchStore({ storeDir: backup });
      for (let n = 0; n < turns; n += 1) recordTurn(offline.hooks, { runId: `new${n}` });
      await offline.close();

      const restored = await gatewayOn(url, 'a', { storeDir: backup });
      await restored.copied();
      expect(await idsIn(fleet)).toEqual(['deleted@a', ...['new0@a', 'new1@a', 'new2@a'].slice(0, turns)]);
      expect(await substanceOf(fleet, 'deleted@a')).toEqual(await substanceOf(restored.store, 'deleted'));
    },
  );

  it('when the database hangs, and the gateway stops meanwhile', async () => {
    const url = await postgres.server.createDatabase();
    const [a, fleet] = [await gatewayOn(url, 'a'), await serverOn(url)];
    const blocking = query(url, 'BEGIN; SELECT FROM ocdt.state FOR UPDATE; SELECT pg_sleep(600)').catch(() => {});
    const waiting = (event) => countOf(url, `pg_stat_activity WHERE datname = current_database() AND ${event}`);
    await expect.poll(() => waiting("wait_event = 'PgSleep'"), patiently).toBe(1);
    recordTurn(a.hooks, { runId: 'r' });
    await expect.poll(() => waiting("wait_event = 'transactionid'"), patiently).toBe(1);
    expect(await a.store.getCheckpoints('r')).toHaveLength(14);
    await a.close();
    await query(url, "SELECT pg_cancel_backend(pid) FROM pg_stat_activity WHERE wait_event = 'PgSleep'");
    await blocking;

    await (await gatewayOn(url, 'a', a)).copied();
    expect(await fleet.getCheckpoints('r@a')).toHaveLength(14);
  });
});

describe('deleting', () => {
  const SECRET = "ocdt.content WHERE json LIKE '%hunter2%'";

  it('on a gateway removes the copy and its text, while pruning there keeps it', async () => {
    const url = await postgres.server.createDatabase();
    const [a, fleet] = [await gatewayOn(url, 'a'), await serverOn(url)];
    recordTurn(a.hooks, { runId: 'secret', prompt: 'hunter2' });
    recordTurn(a.hooks, { runId: 'old', at: 1 });
    await a.copied();
    expect(await fleet.textSearch.search({ text: 'hunter2', limit: 9 })).toHaveLength(1);
    const old = await substanceOf(fleet, 'old@a');

    await a.store.upkeep.deleteRun('secret');
    expect(await prune(a.store, { maxAgeDays: 1 }, { copiedUpTo: a.mirror.copiedUpTo() })).toMatchObject({
      runIds: ['old'],
      notCopied: [],
    });
    await a.copied();
    expect(await idsIn(fleet)).toEqual(['old@a']);
    expect(await substanceOf(fleet, 'old@a')).toEqual(old);
    expect([await countOf(url, SECRET), await countOf(url, "ocdt.texts WHERE folded LIKE '%hunter2%'")]).toEqual([
      0, 0,
    ]);

    await a.store.saveRun(finishedRun('old'));
    await a.store.appendCheckpoint({
      runId: 'old',
      checkpointId: 'new',
      boundary: 'agent_end',
      messages: [userMessage('New.')],
    });
    await a.copied();
    expect(await substanceOf(fleet, 'old@a')).toEqual(await substanceOf(a.store, 'old'));
  });

  it("on a server is for good, spares the session's next turn, and respects another server's hold and pin", async () => {
    const url = await postgres.server.createDatabase();
    const [a, fleet, other] = [await gatewayOn(url, 'a'), await serverOn(url), await serverOn(url)];
    recordTurn(a.hooks, { runId: 'r', steps: [{ text: 'hunter2' }] });
    await a.copied();
    const release = other.upkeep.hold('r@a');
    await other.upkeep.footprint();
    await expect(fleet.upkeep.deleteRun('r@a')).rejects.toMatchObject({ code: 'CONFLICT' });
    release();
    await other.upkeep.footprint();
    await fleet.upkeep.deleteRun('r@a');

    await a.store.updateRun('r', { pinned: true });
    recordTurn(a.hooks, { runId: 'next' });
    await a.copied();
    await other.updateRun('next@a', { pinned: true });
    await a.store.updateRun('next', { notices: ['Changed at home.'] });
    await a.copied();
    expect(await fleet.listRuns()).toMatchObject([{ runId: 'next@a', pinned: true, notices: ['Changed at home.'] }]);
    expect(await substanceOf(fleet, 'next@a')).toEqual(await substanceOf(a.store, 'next'));
    expect(await countOf(url, SECRET)).toBe(0);
    expect(a.logger.lines).toEqual([]);
  });
});

it('the privileges in the docs let a gateway copy and delete, and read nothing', async () => {
  const url = await postgres.server.createDatabase();
  const database = new URL(url).pathname.slice(1);
  const docs = readFileSync(join(import.meta.dirname, '..', '..', 'docs', 'fleet.md'), 'utf8');
  const [roles, grants] = [...docs.matchAll(/```sql\n(.*?)```/gs)].map(([, sql]) =>
    sql.replaceAll('DATABASE fleet', `DATABASE ${database}`),
  );
  const as = (username) => Object.assign(new URL(url), { username, password: 'change-me' }).href;
  await query(url, roles);
  const a = await gatewayOn(as('ocdt_gateway'), 'a');
  expect(await a.failure()).toContain('this role may not');
  const fleet = await serverOn(as('ocdt_server'));
  await query(as('ocdt_server'), grants);

  for (const runId of ['r1', 'r2']) recordTurn(a.hooks, { runId });
  await a.copied();
  await a.store.upkeep.deleteRun('r1');
  await a.copied();
  expect(await fleet.textSearch.search({ text: 'was busy', limit: 9 })).toMatchObject([{ runId: 'r2@a' }]);
  for (const sql of [
    'SELECT * FROM ocdt.content',
    'SELECT * FROM ocdt.gateways',
    "SELECT ocdt.remove_runs('{r2@a}')",
  ]) {
    await expect(query(as('ocdt_gateway'), sql)).rejects.toThrow('permission denied');
  }
});
