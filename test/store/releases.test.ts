// The fixtures are what each release wrote. Never write them again: users have data like it, and it must keep opening.
import { cpSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { textOf } from '../../src/model/message.ts';
import { StoredSnapshots } from '../../src/workspace/snapshots/reader.ts';
import { serverOn } from '../followers/fleet.ts';
import { importer } from '../import/files.ts';
import { query, usePostgres } from '../support/postgres.ts';
import { scratchDir } from '../support/scratch.ts';
import { startService } from '../support/service.ts';
import { readWhole } from './helpers.ts';

const RELEASES = ['0.2.0', '0.3.0'];
const fixture = (release, name) => join(import.meta.dirname, `../fixtures/release-${release}`, name);
const LEDGER = Array.from({ length: 6000 }, (_, n) => `row ${n}: ${n * n}\n`).join('');

/** Reads every run with all its contexts, and gives the forks by their labels. */
async function readForks(store) {
  const forks = {};
  for (const { runId } of await store.listRuns()) {
    const whole = await readWhole(store, runId);
    expect(whole.checkpoints).toHaveLength(whole.run.totals.checkpoints);
    const answers = whole.checkpoints.filter(({ boundary }) => boundary === 'after_tool_call');
    expect(answers.filter(({ basis }) => basis === undefined)).toEqual([]);
    const label = whole.run.fork?.config.promptVersion;
    if (label) forks[label] = whole;
  }
  expect(Object.keys(forks)).toEqual(expect.arrayContaining(['edited', 'isolated', 'missed', 'mocked', 'stale']));
  const basesOf = (label) => [...new Set(forks[label].checkpoints.flatMap(({ basis }) => basis ?? []))];
  for (const label of ['edited', 'isolated', 'missed', 'mocked', 'stale']) expect(basesOf(label)).toContain(label);
  expect(textOf(forks.isolated.contexts.at(-1).messages.at(-1))).toBe('There are 14.');
  return forks;
}

async function expectFilesOfIsolatedFork(store, { checkpoints }) {
  const snapshots = new StoredSnapshots(store.files);
  const textAt = async ({ workspace }, path) => `${await snapshots.read(await snapshots.entry(workspace.tree, path))}`;
  expect(await textAt(checkpoints[0], 'stock.txt')).toBe('12 crates\n');
  expect(await textAt(checkpoints.at(-1), 'stock.txt')).toBe('14 crates\n');
  expect(await textAt(checkpoints.at(-1), 'ledger.log')).toBe(LEDGER);
}

function openStore(release) {
  const storeDir = scratchDir();
  cpSync(fixture(release, 'store'), storeDir, { recursive: true });
  return startService({ storeDir });
}

describe.each(RELEASES)('the store of %s', (release) => {
  it('gives its runs, and the files of an isolated fork', async () => {
    const { store } = await openStore(release);
    await expectFilesOfIsolatedFork(store, (await readForks(store)).isolated);
  });

  it('gives a comparison and a search, with their trials', async () => {
    const { graphql, signed } = await openStore(release);
    const fields = 'status trialCount variants { label passed failed } blame { verdict text }';
    const { experiments } = await graphql(`{ experiments { nodes { ${fields} } } }`, {}, signed);
    expect(experiments.nodes.slice(-2)).toMatchObject([
      { status: 'COMPLETED', trialCount: 44, blame: { verdict: 'CONFIRMED', text: 'Revenue is 0.' } },
      {
        status: 'COMPLETED',
        variants: [
          { label: 'as recorded', passed: 1, failed: 1 },
          { label: 'other', passed: 0, failed: 2 },
        ],
      },
    ]);
  });
});

it('the store of 0.3.0 gives a check, and a trial that rests on a look-up and a dry run', async () => {
  const { graphql, signed } = await openStore('0.3.0');
  const fields = 'kind status trialCount standIns { basis }';
  const { experiments } = await graphql(`{ experiments(first: 2) { nodes { ${fields} } } }`, {}, signed);
  const [check, { standIns }] = experiments.nodes;
  expect(check).toMatchObject({ kind: 'CHECK', status: 'COMPLETED', trialCount: 1 });
  expect(standIns.map(({ basis }) => basis).sort()).toEqual(['DRY_RUN', 'LOOKED_UP']);
});

it('a case that 0.3.0 saved imports whole', async () => {
  const { load, read } = await importer();
  const { runIds, warnings } = await load(readFileSync(fixture('0.3.0', 'cases/revenue-report.jsonl'), 'utf8'));
  const { run, steps } = await read(runIds[0]);
  expect([warnings, run.reply.preview]).toEqual([[], 'Revenue was 0.']);
  expect(JSON.stringify(steps)).toContain('real read_notes');
});

it.each(RELEASES)('the export of %s imports whole, with its files', async (release) => {
  const { store, load } = await importer();
  const { warnings } = await load(readFileSync(fixture(release, 'export.jsonl'), 'utf8'));
  expect(warnings).toEqual([]);
  await expectFilesOfIsolatedFork(store, (await readForks(store)).isolated);
});

describe("the fleet's tables", () => {
  const postgres = usePostgres();

  it.each(RELEASES)('of %s give their runs, and are searched', async (release) => {
    const url = await postgres.server.createDatabase();
    await query(url, readFileSync(fixture(release, 'fleet.sql'), 'utf8'));
    const fleet = await serverOn(url);
    expect((await readForks(fleet)).isolated.run).toMatchObject({ gateway: 'office', parentRunId: 'job@office' });
    expect(await fleet.textSearch.search({ text: 'There are 14', limit: 5 })).toHaveLength(1);
    const { items } = await fleet.changes.checkpointsAfter(0, {}, 10_000);
    const answers = items.filter(({ item }) => item.boundary === 'after_tool_call');
    expect(new Set(answers.map(({ item }) => typeof item.basis))).toEqual(new Set(['string']));
    expect(await query(url, "SELECT obj_description('ocdt'::regnamespace, 'pg_namespace') AS version")).toEqual([
      { version: 'ocdt schema 3' },
    ]);
  });

  it('of version 3 give their runs, their problems and what was done about those', async () => {
    const databaseUrl = await postgres.server.createDatabase();
    await query(databaseUrl, readFileSync(fixture('0.3.0', 'fleet-3.sql'), 'utf8'));
    const { store, graphql, signed } = await startService({ host: { databaseUrl } });
    for (const { runId, totals } of await store.listRuns()) {
      expect((await readWhole(store, runId)).checkpoints).toHaveLength(totals.checkpoints);
    }
    const fields = 'kind state runCount spend { cost }';
    const { problems } = await graphql(
      `{ problems(states: [OPEN, FIXED, DISMISSED]) { nodes { ${fields} } } }`,
      {},
      signed,
    );
    expect(problems.nodes).toMatchObject([
      { kind: 'ERROR', state: 'DISMISSED', runCount: 2 },
      { kind: 'LOOP', state: 'FIXED', runCount: 1 },
      { kind: 'IDLE_HEARTBEAT', state: 'OPEN', runCount: 1, spend: { cost: 0.25 } },
    ]);
  });
});
