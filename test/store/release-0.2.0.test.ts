// The fixtures are what 0.2.0 wrote. Never write them again: users have data like it, and it must keep opening.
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

const FIXTURES = join(import.meta.dirname, '../fixtures/release-0.2.0');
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
  for (const basis of ['isolated', 'missed', 'mocked', 'stale']) {
    expect(forks[basis].checkpoints.map((checkpoint) => checkpoint.basis)).toContain(basis);
  }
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

describe('the store of 0.2.0', () => {
  function openFixture() {
    const storeDir = scratchDir();
    cpSync(join(FIXTURES, 'store'), storeDir, { recursive: true });
    return startService({ storeDir });
  }

  it('gives its runs, and the files of an isolated fork', async () => {
    const { store } = await openFixture();
    await expectFilesOfIsolatedFork(store, (await readForks(store)).isolated);
  });

  it('gives a comparison and a search, with their trials', async () => {
    const { graphql, signed } = await openFixture();
    const fields = 'status trialCount variants { label passed failed } blame { verdict text }';
    const { experiments } = await graphql(`{ experiments { nodes { ${fields} } } }`, {}, signed);
    expect(experiments.nodes).toMatchObject([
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

it('the export of 0.2.0 imports whole, with its files', async () => {
  const { store, load } = await importer();
  const { warnings } = await load(readFileSync(join(FIXTURES, 'export.jsonl'), 'utf8'));
  expect(warnings).toEqual([]);
  await expectFilesOfIsolatedFork(store, (await readForks(store)).isolated);
});

describe("the fleet's tables of 0.2.0", () => {
  const postgres = usePostgres();

  it('give their runs, and are searched', async () => {
    const url = await postgres.server.createDatabase();
    await query(url, readFileSync(join(FIXTURES, 'fleet.sql'), 'utf8'));
    const fleet = await serverOn(url);
    expect((await readForks(fleet)).isolated.run).toMatchObject({ gateway: 'office', parentRunId: 'job@office' });
    expect(await fleet.textSearch.search({ text: 'There are 14', limit: 5 })).toHaveLength(1);
    const { items } = await fleet.changes.checkpointsAfter(0, {}, 10_000);
    const answers = items.filter(({ item }) => item.boundary === 'after_tool_call');
    expect(new Set(answers.map(({ item }) => typeof item.basis))).toEqual(new Set(['string']));
    expect(await query(url, "SELECT obj_description('ocdt'::regnamespace, 'pg_namespace') AS version")).toEqual([
      { version: 'ocdt schema 2' },
    ]);
  });
});
