import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { hash } from 'node:crypto';
import { once } from 'node:events';
import { closeSync, cpSync, mkdirSync, openSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { textOf } from '../../../src/model/message.ts';
import { CheckpointStore } from '../../../src/store/checkpoint-store.ts';
import { readWhole, trashIn } from '../helpers.ts';
import { JOBS } from './jobs.ts';

const quiet = { info() {}, warn() {}, error() {} };

async function withStore(storeDir, use) {
  const store = new CheckpointStore({ storeDir, logger: quiet });
  await store.init();
  try {
    return await use(store);
  } finally {
    await store.close();
  }
}

/** For each run, a digest of every checkpoint's content and whole context. */
async function readAll(store) {
  const runs = new Map();
  for (const { runId } of await store.listRuns()) {
    const { run, checkpoints, contexts } = await readWhole(store, runId);
    const digests = checkpoints.map(({ boundary, lossy, prompt, output, args, result }, at) => {
      const { systemPrompt, messages } = contexts[at];
      const texts = [prompt, output, result, ...messages].map(textOf);
      return hash('sha1', JSON.stringify([boundary, lossy, args, systemPrompt, texts]));
    });
    runs.set(runId, { run, checkpoints, digests });
  }
  return runs;
}

/** Starts a process on the job. `started` and `done` resolve when it says so. */
export function startVictim(job, storeDir, logFile) {
  const log = openSync(logFile, 'w');
  const script = join(import.meta.dirname, 'victim.ts');
  const child = spawn(process.execPath, [script, job, storeDir], { stdio: ['ignore', log, 'inherit', 'ipc'] });
  closeSync(log);
  const exited = once(child, 'exit');
  const heard = (word) =>
    new Promise((resolve, reject) => {
      child.on('message', (message) => message === word && resolve(undefined));
      child.on('exit', (code) => (code === null ? resolve(undefined) : reject(new Error(`It ended with ${code}.`))));
    });
  const kill = () => {
    child.kill('SIGKILL');
    return exited;
  };
  return { started: heard('started'), done: heard('done'), kill };
}

/**
 * Runs the job once to its end, to learn how long it takes and what it writes. Gives a function that runs it again,
 * kills it after a share of that time, and throws unless the store has kept its promises.
 */
export async function prepareKills(job, dir) {
  const [template, storeDir, logFile] = ['template', 'store', 'log'].map((name) => join(dir, name));
  mkdirSync(template, { recursive: true });
  const before = await withStore(template, async (store) => {
    await JOBS[job].prepare?.(store);
    return readAll(store);
  });
  const run = async (waitFor) => {
    rmSync(storeDir, { recursive: true, force: true });
    cpSync(template, storeDir, { recursive: true });
    const victim = startVictim(job, storeDir, logFile);
    await victim.started;
    const startedAt = Date.now();
    await waitFor(victim);
    const killedAt = Date.now();
    await victim.kill();
    const lines = readFileSync(logFile, 'utf8').split('\n').slice(0, -1);
    return { killedAt, ranMs: killedAt - startedAt, lines: lines.map((line) => JSON.parse(line)) };
  };
  const { ranMs } = await run((victim) => victim.done);
  const finished = await withStore(storeDir, readAll);
  const truth = new Map([...finished, ...before]);

  return async (share) => {
    const { killedAt, lines } = await run(() => sleep(share * ranMs));
    return withStore(storeDir, async (store) => {
      const runs = await readAll(store);
      const stored = new Set([...runs.values()].flatMap(({ checkpoints }) => checkpoints.map((c) => c.checkpointId)));
      const announced = new Set(lines.flatMap((line) => line.announced ?? []));
      for (const id of announced) assert(stored.has(id), `${id} was announced and is lost`);
      for (const [runId, { run, digests }] of runs) {
        const whole = truth.get(runId).digests;
        const isWhole = before.has(runId) || run.status === 'completed';
        assert.deepEqual(digests, isWhole ? whole : whole.slice(0, digests.length), `${runId} differs`);
        assert.equal(run.status, isWhole ? 'completed' : 'interrupted');
        assert.equal(run.totals?.checkpoints ?? 0, digests.length);
      }
      for (const runId of before.keys()) assert(runs.has(runId) || !finished.has(runId), `${runId} had to stay`);
      assert.deepEqual(await store.reader.count([{}]), [runs.size]);

      // The job can be done again, and comes out as if nothing had happened.
      if (job !== 'recording') {
        await JOBS[job].work(store);
        await store.upkeep.deleteRuns([]);
        const digestsOf = (all) => new Map([...all].map(([runId, { digests }]) => [runId, digests]));
        assert.deepEqual(digestsOf(await readAll(store)), digestsOf(finished));
        assert.deepEqual(trashIn(storeDir), []);
      }
      const firstLost = lines.find((line) => line.sent > stored.size);
      return {
        midWork: !lines.some((line) => line.done),
        announced: announced.size,
        /** How long before the kill the oldest lost step had reached the hooks. */
        lostMs: firstLost ? Math.max(0, killedAt - firstLost.at) : 0,
      };
    });
  };
}

/** Numbers from 0 to 1 that are the same for a seed. */
export const shareOf = (seed, n) => hash('sha1', `${seed} ${n}`, 'buffer').readUInt32BE() / 2 ** 32;
