import { setTimeout as sleep } from 'node:timers/promises';
import { importRuns } from '../../../src/import/import-runs.ts';
import { RecorderMonitor } from '../../../src/recording/monitor.ts';
import { Recorder } from '../../../src/recording/recorder.ts';
import { prune } from '../../../src/store/retention.ts';
import { defaultLogger } from '../../../src/util/logger.ts';
import { assistantMessage, recordTurn, userMessage } from '../../support/turns.ts';
import { inherit, noise } from '../helpers.ts';

export function hooksFor(store) {
  const settings = { excludeAgents: [], excludeSessions: [] };
  return new Recorder({
    sink: store.writer,
    settings,
    monitor: new RecorderMonitor(),
    logger: defaultLogger,
  }).hooks;
}

/** Three runs at a time, step by step. `sent` hears how many checkpoints the hooks have been given. */
async function record(store, sent) {
  const hooks = hooksFor(store);
  let checkpoints = 0;
  const turn = async (n) => {
    const runId = `run-${n}`;
    hooks.beforeAgentRun({ runId });
    for (let step = 0; step < 8; step += 1) {
      const calls = [{ tool: 'read', args: { path: `/${n}/${step}` } }];
      hooks.llmInput({ runId, ...(step === 0 && { systemPrompt: noise(0, 5000), prompt: `prompt ${n}` }) });
      hooks.llmOutput({ runId, output: assistantMessage({ text: `step ${n} ${step}`, calls }) });
      hooks.beforeToolCall({ runId, toolCallId: 'c0', toolName: 'read', args: calls[0].args });
      hooks.afterToolCall({ runId, toolCallId: 'c0', result: noise(n * 100 + step, n + step === 10 ? 300_000 : 2000) });
      checkpoints += 4;
      sent(checkpoints);
      await sleep(5 + (n % 3));
    }
    hooks.agentEnd({ runId });
    checkpoints += 1;
  };
  await Promise.all(
    [0, 1, 2].map(async (lane) => {
      for (let n = lane; n < 12; n += 3) await turn(n);
    }),
  );
}

function* transcript() {
  const line = (row) => Buffer.from(`${JSON.stringify({ ...row, timestamp: '2026-01-01T00:00:00Z' })}\n`);
  for (let session = 0; session < 15; session += 1) {
    yield line({ type: 'session', version: 3, id: `session-${session}` });
    for (let n = 0; n < 8; n += 1) {
      const text = noise(session * 100 + n, 8000);
      const message = n % 2 ? assistantMessage({ text }) : userMessage(text);
      yield line({ type: 'message', id: `m${n}`, parentId: n ? `m${n - 1}` : null, message });
    }
  }
}

/** What a process is doing when it is killed. Each job writes the same runs every time. */
export const JOBS = {
  recording: { work: record },
  import: { work: (store) => importRuns(store, transcript(), { quotaBytes: 2 ** 30 }) },
  prune: {
    /** Old runs that share history with a pinned run and with young forks, which all must stay. */
    async prepare(store) {
      const hooks = hooksFor(store);
      for (let n = 0; n < 30; n += 1) {
        const history = Array.from({ length: 6 }, (_, at) => userMessage(noise((n % 10) * 100 + at, 3000)));
        recordTurn(hooks, { runId: `old-${n}`, at: n + 1, history, steps: [{ text: noise(n + 5000, 30_000) }] });
        if (n % 7 === 0) await inherit(store, `old-${n}`, `stays-${n}`, 2);
      }
      recordTurn(hooks, { runId: 'stays-pinned', at: 1, history: [userMessage(noise(100, 3000))] });
      await store.updateRun('stays-pinned', { pinned: true });
      await store.textSearch.indexed();
    },
    work: (store) => prune(store, { maxAgeDays: 1 }),
  },
};
