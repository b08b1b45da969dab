import assert from 'node:assert/strict';
import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Follower } from '../../src/followers/follower.ts';
import { startMirror } from '../../src/followers/mirror/start.ts';
import { RecorderMonitor } from '../../src/recording/monitor.ts';
import { Recorder } from '../../src/recording/recorder.ts';
import { CheckpointStore } from '../../src/store/checkpoint-store.ts';
import { defaultLogger as logger } from '../../src/util/logger.ts';
import { sendStep } from '../support/drive.ts';
import { timed } from '../support/measure.ts';
import { Text } from '../support/text.ts';

const STEPS_IN_A_RUN = 10;

/** Records runs of ten steps, and awaits `between` after each step. */
async function record(
  store: CheckpointStore,
  text: Text,
  runs: number,
  between: () => Promise<unknown> | undefined,
): Promise<void> {
  const settings = { excludeAgents: [], excludeSessions: [] };
  const { hooks } = new Recorder({
    sink: store.writer,
    settings,
    monitor: new RecorderMonitor(),
    logger,
  });
  for (let run = 0; run < runs; run += 1) {
    const runId = `run-${run}`;
    const steps = text.steps(STEPS_IN_A_RUN);
    for (const [n, message] of steps.entries()) {
      sendStep(hooks, runId, message, steps[n - 1]);
      await between();
    }
    hooks.agentEnd({ runId });
    await store.current();
  }
}

async function caughtUp(mirror: Pick<Follower, 'status'>): Promise<void> {
  for (let status = await mirror.status(); status.behind > 0; status = await mirror.status()) {
    assert.equal(status.error, undefined);
    await sleep(10);
  }
}

/** One of many gateways. It says when it is ready, and records when told to. */
export async function gateway(
  storeDir: string,
  url: string,
  number: number,
  runs: number,
  everyMs: number,
): Promise<void> {
  const text = new Text();
  // Each gateway gets a text of its own.
  text.take(number * 200_000);
  const store = new CheckpointStore({ storeDir });
  await store.init();
  const mirror = startMirror(store, { url, name: `gateway-${number}` }, logger);
  process.send?.('ready');
  await once(process, 'message');
  await sleep(Math.random() * everyMs);
  await record(store, text, runs, () => sleep(everyMs));
  await caughtUp(mirror);
  await mirror.close();
  await store.close();
}

export async function fill(storeDir: string, runs: number): Promise<void> {
  const store = new CheckpointStore({ storeDir });
  await store.init();
  await record(store, new Text(), runs, () => undefined);
  await store.upkeep.footprint();
  await store.close();
}

/** The time in which a store that was just opened is copied whole. */
export async function copy(storeDir: string, url: string): Promise<number> {
  const store = new CheckpointStore({ storeDir });
  await store.init();
  const mirror = startMirror(store, { url, name: 'gateway' }, logger);
  const { ms } = await timed(() => caughtUp(mirror));
  await mirror.close();
  await store.close();
  return ms;
}
