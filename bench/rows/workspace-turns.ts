import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';
import { DebugClient } from '../../demo/harness/debug-client.ts';
import { Gateway, PROJECT_ROOT } from '../../demo/harness/gateway.ts';
import { playScenarios } from '../../demo/harness/scenarios.ts';
import { startScriptedModel } from '../../demo/harness/scripted-model.ts';
import { newSessionKey, sendByHttp } from '../../demo/harness/turns.ts';
import { timed } from '../support/measure.ts';
import { figure, median, type Row, spread, table, verdict } from '../support/report.ts';
import { writeWorkspace } from '../work/workspace.ts';

const MODEL_MS = 1000;
const WARM_UP_TURNS = 3;
const REST_MS = 100;
const CHANGE = { name: 'exec', args: { command: 'echo changed >> package0/folder0/file0.md' } };

async function turn(gateway: Gateway, sessionKey = newSessionKey()): Promise<number> {
  const { ms } = await timed(async () =>
    assert.equal((await sendByHttp(gateway, '#change', { sessionKey })).status, 200),
  );
  await sleep(REST_MS);
  return ms;
}

/** Two real gateways side by side, one with the plugin. The model takes a second a call, and a command changes a file. */
export const workspaceTurns: Row = async ({ quick }) => {
  const script = playScenarios({ '#change': [{ calls: [CHANGE] }, { text: 'Changed.' }] });
  const model = await startScriptedModel((request) => sleep(MODEL_MS).then(() => script(request)));
  const without = await Gateway.create({ modelUrl: model.url });
  const recorded = await Gateway.create({ modelUrl: model.url, plugin: { from: { folder: PROJECT_ROOT } } });
  const client = new DebugClient(recorded);
  const pairs = quick ? 2 : 10;
  try {
    await Promise.all([without.start(), recorded.start()]);
    await client.ready();
    for (let n = 0; n < WARM_UP_TURNS; n += 1) await Promise.all([turn(without), turn(recorded)]);
    for (const files of quick ? [200] : [200, 20_000]) {
      for (const gateway of [without, recorded]) writeWorkspace(gateway.workspaceDir, files);
      const first = [await turn(without), await turn(recorded)];
      const off: number[] = [];
      const on: number[] = [];
      let exactRuns = 0;
      for (let n = 0; n < pairs; n += 1) {
        const sessionKey = newSessionKey();
        if (n % 2) off.push(await turn(without));
        on.push(await turn(recorded, sessionKey));
        if (n % 2 === 0) off.push(await turn(without));
        const { runId } = await client.ended((run) => run.sessionKey === sessionKey);
        const snapshots = (await client.checkpoints(runId)).map(({ workspace }) => workspace);
        const isExact = snapshots.every((snapshot) => snapshot && snapshot.inexact === undefined);
        if (isExact && snapshots[0]?.tree !== snapshots.at(-1)?.tree) exactRuns += 1;
      }
      table(
        [`${figure(files)} files, ${pairs} turns each`, 'A turn, ms', 'The first, when all files are new, ms'],
        [
          ['Without the plugin', spread(off), figure(first[0] ?? Number.NaN)],
          [`With it; ${exactRuns} had every snapshot exact`, spread(on), figure(first[1] ?? Number.NaN)],
        ],
      );
      const ratio = median(on.map((ms, n) => ms / (off[n] ?? Number.NaN)));
      verdict(`a turn in ${figure(files)} files`, ratio, 'at most', 1.02);
    }
  } finally {
    await Promise.all([without.dispose(), recorded.dispose(), model.close()]);
  }
};
