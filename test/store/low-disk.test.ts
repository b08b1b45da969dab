// On a disk of this size, forks stop with 8 MiB left, snapshots with 4 and recording with 2.
import { randomBytes } from 'node:crypto';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { REPORT, setUp } from '../cli/support.ts';
import { laboratory, RIGHT, WRONG } from '../experiments/support.ts';
import { eventually } from '../support/service.ts';
import { recordTurn } from '../support/turns.ts';
import { shellWrites, startTurn, workspaceWith } from '../workspace/support.ts';
import { noise } from './helpers.ts';
import { MIB, smallDisk } from './small-disk.ts';

const EXPORT = readFileSync(join(import.meta.dirname, '../fixtures/release-0.2.0/export.jsonl'), 'utf8');
const STATUS = '{ recorderStatus { problems disk { stopped usage { name } } } }';

test('as the disk runs low, forks stop, then snapshots, then recording, and all resume', async ({ skip }) => {
  const disk = smallDisk(skip);
  const service = await setUp({ storeDir: disk.storeDir });
  const { ocdt, store, post, graphql } = service;
  const dir = workspaceWith();
  const whatWorks = async (runId: string) => {
    const turn = await startTurn(service, runId, dir);
    await turn.batch(shellWrites(dir, { 'notes.md': runId }));
    const checkpoints = await turn.end();
    const fork = await ocdt('fork', REPORT, '--captured');
    const { recorderStatus } = await graphql(STATUS);
    return {
      forks: fork.code === 0 || fork.stderr,
      snapshots: checkpoints.at(-1)?.workspace !== undefined || (await store.getRun(runId))?.noWorkspace,
      recording: checkpoints.length > 0,
      stopped: recorderStatus.disk.stopped,
    };
  };
  const low = expect.stringMatching(/disk\s+is\s+low/);

  disk.leave(7 * MIB);
  expect(await whatWorks('a')).toEqual({ forks: low, snapshots: true, recording: true, stopped: ['FORKS'] });
  expect(await post('/import', EXPORT)).toMatchObject({ status: 507, body: { error: { message: low } } });
  const doctor = await ocdt('doctor');
  expect(doctor.code).toBe(1);
  expect(doctor.stdout).toMatch(
    /forks, trials, imports .* have stopped. The most room goes to other files on the disk/,
  );

  disk.leave(3.5 * MIB);
  const stopped = ['FORKS', 'SNAPSHOTS'];
  expect(await whatWorks('b')).toEqual({ forks: low, snapshots: low, recording: true, stopped });

  disk.leave(1.5 * MIB);
  expect(await whatWorks('c')).toMatchObject({ forks: low, recording: false, stopped: [...stopped, 'RECORDING'] });
  expect((await graphql(STATUS)).recorderStatus.problems[0]).toContain('recording has stopped');
  for (const command of ['pin', 'unpin', 'delete']) expect(await ocdt(command, 'b')).toMatchObject({ code: 0 });

  disk.fix();
  await eventually(async () => expect((await store.upkeep.status()).backlog).toBe(0));
  expect(await whatWorks('d')).toEqual({ forks: true, snapshots: true, recording: true, stopped: [] });
  expect((await post('/import', EXPORT)).status).toBe(200);
});

test('large files, long turns and their search index together never fill the disk', async ({ skip }) => {
  const disk = smallDisk(skip);
  const service = await setUp({ storeDir: disk.storeDir, empty: true });
  const { store, hooks } = service;
  const dir = workspaceWith();
  let leastFree = Infinity;
  let turns = 0;
  for (; (await store.upkeep.status()).writeError === undefined; turns += 1) {
    writeFileSync(join(dir, 'data.bin'), randomBytes(MIB));
    await (await startTurn(service, `files${turns}`, dir)).end();
    // Only the first is text that takes long to index.
    const text = turns === 0 ? noise(1, 200_000) : randomBytes(600_000).toString('base64');
    recordTurn(hooks, { runId: `talk${turns}`, steps: [{ text }] });
    await store.current();
    if (turns === 0) await store.textSearch.indexed();
    leastFree = Math.min(leastFree, disk.free());
  }

  expect(leastFree).toBeGreaterThan(MIB);
  expect(await store.upkeep.status()).toMatchObject({ writeError: 'the disk is nearly full', warnings: [] });
  expect((await store.upkeep.status()).bytes.search).toBeLessThan(100_000);
  expect((await store.getCheckpoints('files0')).at(-1).workspace).toBeDefined();
  expect(await store.textSearch.search({ text: noise(1, 40), limit: 5 })).toHaveLength(1);
});

test('a disk with room but few inodes counts as low', async ({ skip }) => {
  const { graphql } = await setUp({ storeDir: smallDisk(skip, 'size=24m,nr_inodes=900').storeDir });
  expect((await graphql(STATUS)).recorderStatus).toMatchObject({
    problems: [expect.stringContaining('out of inodes')],
    disk: { stopped: ['FORKS'] },
  });
});

test('at the quota the oldest trials make room, and verdicts, pinned trials, forks and recordings stay', async () => {
  const answer = () => ({ text: `${RIGHT} ${randomBytes(45_000).toString('base64')}` });
  const lab = await laboratory({ forkQuotaMb: 1, turn: { steps: [{ text: WRONG }] }, answer });
  const { store, ocdt, compare, outcome } = lab;
  const storedTrials = async ({ id }) => {
    const runIds = (await store.experiments.trials(id)).map(({ runId }) => runId);
    return (await store.reader.runs(runIds)).map((run) => run?.runId);
  };
  expect((await ocdt('fork', 'source', '--captured')).code).toBe(0);
  const first = await compare({ repeat: 3 });
  const [pinned] = await storedTrials(first);
  await store.updateRun(pinned, { pinned: true });

  const second = await compare({ repeat: 16 });

  expect(second).toMatchObject({ status: 'COMPLETED', variants: [{ passed: 16 }] });
  expect((await outcome(first.id)).variants).toMatchObject([{ passed: 3 }]);
  expect(await storedTrials(first)).toEqual([pinned, undefined, undefined]);
  const kept = await storedTrials(second);
  expect([kept[0], kept.at(-1)]).toEqual([undefined, expect.any(String)]);
  expect((await store.listRuns()).map(({ mode }) => mode).sort()).toEqual(['fork', 'live']);
  expect((await lab.graphql(STATUS)).recorderStatus.problems).toEqual([]);
});
