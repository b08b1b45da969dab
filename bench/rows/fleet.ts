import assert from 'node:assert/strict';
import { once } from 'node:events';
import { join } from 'node:path';
import { Postgres, query } from '../../demo/harness/postgres.ts';
import type { RunFilter } from '../../src/store/contracts/filter.ts';
import type { Backend } from '../../src/store/contracts/store.ts';
import { openPostgres } from '../../src/store/postgres/postgres-backend.ts';
import { defaultLogger } from '../../src/util/logger.ts';
import { apart, startApart } from '../support/apart.ts';
import { timed } from '../support/measure.ts';
import { figure, median, percentile, type Row, spread, table, verdict } from '../support/report.ts';

const STEP_EVERY_MS = 500;
const CHECKPOINTS_IN_A_RUN = 21;
const COPIED_TABLES = ['content', 'uses', 'runs', 'checkpoints'];
const REPEATS = 51;

/** A database with the schema, and nothing open on it. */
async function emptyFleet(postgres: Postgres): Promise<string> {
  const url = await postgres.createDatabase();
  await (await openPostgres(url, defaultLogger)).close();
  return url;
}

/** Gateways in processes of their own record at once, while one server follows them all. */
async function manyAtOnce(postgres: Postgres, dir: string, count: number, runs: number): Promise<void> {
  const url = await postgres.createDatabase();
  const fleet = await openPostgres(url, defaultLogger);
  const lags: number[] = [];
  const ids = new Set<string>();
  let cursor = 0;
  let reading = Promise.resolve();
  let isDue = false;
  const readOn = (): void => {
    if (isDue) return;
    isDue = true;
    reading = reading.then(async () => {
      isDue = false;
      const { items, scannedTo } = await fleet.changes.checkpointsAfter(cursor, {}, 100_000);
      cursor = scannedTo;
      for (const { item } of items) {
        lags.push(Date.now() - item.createdAt);
        ids.add(item.checkpointId);
      }
    });
  };
  fleet.changes.onChange(readOn);
  const gateways = Array.from({ length: count }, (_, n) =>
    startApart('fleet.gateway', join(dir, `gateway-${n}`), url, n, runs, STEP_EVERY_MS),
  );
  const exits = gateways.map((gateway) => once(gateway, 'close'));
  await Promise.all(gateways.map((gateway, n) => Promise.race([once(gateway, 'message'), exits[n]])));
  for (const gateway of gateways) gateway.send('record');
  for (const [code] of await Promise.all(exits)) assert.equal(code, 0);
  readOn();
  await reading;
  await fleet.close();

  const lost = count * runs * CHECKPOINTS_IN_A_RUN - ids.size;
  const doubled = lags.length - ids.size;
  table(
    ['Gateways', 'Checkpoints', 'Lost', 'Doubled', 'Lag p50, ms', 'Lag p99, ms'],
    [[count, ids.size, lost, doubled, percentile(lags, 0.5), percentile(lags, 0.99)]],
  );
  console.log(`${lost === 0 && doubled === 0 ? 'MET ' : 'MISS'} none lost or doubled`);
}

/** The mirror, beside the database's own COPY of the rows that it made, from files into the same tables. */
async function copying(postgres: Postgres, dir: string, runs: number, trials: number): Promise<void> {
  const storeDir = join(dir, 'copied');
  await apart('fleet.fill', storeDir, runs);
  const mirrored: number[] = [];
  const copied: number[] = [];
  const copy = (direction: 'TO' | 'FROM'): string =>
    COPIED_TABLES.map((name) => `COPY ocdt.${name} ${direction} '${join(postgres.dir, name)}.copy'`).join(';');
  for (let trial = 0; trial < trials; trial += 1) {
    const [source, target] = [await emptyFleet(postgres), await emptyFleet(postgres)];
    mirrored.push(await apart('fleet.copy', storeDir, source));
    await query(source, copy('TO'));
    copied.push((await timed(() => query(target, copy('FROM')))).ms);
    assert.equal(
      Number((await query(target, 'SELECT count(*) AS n FROM ocdt.checkpoints'))[0]?.n),
      runs * CHECKPOINTS_IN_A_RUN,
    );
  }
  table(
    [`${figure(runs)} runs of 10 steps`, 'ms'],
    [
      ['The mirror', spread(mirrored)],
      ['COPY', spread(copied)],
    ],
  );
  verdict('copying, against COPY', median(mirrored) / median(copied), 'at most', 3);
}

/** Runs of two checkpoints from 100 gateways. One in 23 fails, and a session has 20. */
const madeRuns = (count: number): string => `
  SET maintenance_work_mem = '256MB';
  INSERT INTO ocdt.runs (id, doc, seq, first_seq, started, status, mode, gateway, agent, session,
      pinned, background, trial, tool_failed, bytes, added_bytes, imported)
    SELECT id, json_build_object('runId', id, 'mode', 'live', 'status', status, 'startedAt', n, 'gateway', gateway,
        'prompt', json_build_object('preview', repeat(md5(id), 5))), 2 * n, 2 * n - 1, n, status, 'live', gateway, 'main',
      'session-' || n / 2000 || '@' || gateway, false, false, false, false, 0, 0, 0
    FROM generate_series(1, ${count}) AS n, concat('gateway-', n % 100) AS gateway, concat('run-', n, '@', gateway) AS id,
      LATERAL (SELECT CASE WHEN n % 23 = 0 THEN 'failed' ELSE 'completed' END AS status) AS outcome;
  INSERT INTO ocdt.checkpoints SELECT first_seq + step, key, step, 'ckp-' || first_seq + step,
      json_build_object('runId', id, 'boundary', 'agent_end'), NULL, false, false, false, NULL
    FROM ocdt.runs, generate_series(0, 1) AS step;
  UPDATE ocdt.state SET seq = 2 * ${count};
  UPDATE ocdt.search_progress SET seq = 2 * ${count};
  ANALYZE`;

async function page({ reader }: Backend, filter: RunFilter): Promise<void> {
  const [[runs]] = await Promise.all([reader.query([{ filter, limit: 20 }]), reader.count([filter])]);
  assert.equal(runs?.length, 20);
}

const READS: Record<string, (fleet: Backend, n: number) => Promise<void>> = {
  'the first page': (fleet) => page(fleet, {}),
  'a page of failed runs': (fleet) => page(fleet, { status: 'failed' }),
  "a page of one gateway's runs": (fleet, n) => page(fleet, { gateway: `gateway-${n % 100}` }),
  'one run': async ({ reader }, n) => {
    const runIds = [`run-${n}@gateway-${n % 100}`];
    const [[run], [headers]] = await Promise.all([reader.runs(runIds), reader.headers(runIds)]);
    assert(run && headers?.length === 2);
  },
};

/** Pages of 20 with their total count, from the store of a small fleet and of a large one in turn. */
async function reading(postgres: Postgres, counts: [number, number]): Promise<void> {
  const fleets: { fleet: Backend; count: number }[] = [];
  for (const count of counts) {
    const url = await emptyFleet(postgres);
    await query(url, madeRuns(count));
    fleets.push({ fleet: await openPostgres(url, defaultLogger), count });
  }
  const rows: [string, number[][]][] = [];
  for (const [name, read] of Object.entries(READS)) {
    const times: number[][] = [[], []];
    for (let n = 0; n < REPEATS; n += 1) {
      for (const [at, { fleet, count }] of fleets.entries()) {
        times[at]?.push((await timed(() => read(fleet, Math.ceil(((n + 0.5) / REPEATS) * count)))).ms);
      }
    }
    rows.push([name, times]);
  }
  for (const { fleet } of fleets) await fleet.close();
  table(
    ['ms', ...counts.map((count) => `${figure(count)} runs`)],
    rows.map(([name, times]) => [name, ...times.map(spread)]),
  );
  for (const [name, [few = [], lots = []]] of rows) verdict(name, median(lots) / median(few), 'at most', 2);
}

/** Many gateways on a real PostgreSQL, which syncs each commit to the disk. */
export const fleet: Row = async ({ dir, quick }) => {
  const postgres = await Postgres.start({ durable: true });
  try {
    await manyAtOnce(postgres, dir, quick ? 3 : 20, quick ? 1 : 4);
    await copying(postgres, dir, quick ? 300 : 1000, quick ? 1 : 3);
    await reading(postgres, [10_000, quick ? 50_000 : 1_000_000]);
  } finally {
    await postgres.dispose();
  }
};
