import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { Gateway } from '../../demo/harness/gateway.ts';
import { startScriptedModel } from '../../demo/harness/scripted-model.ts';
import { sendByHttp } from '../../demo/harness/turns.ts';
import { waitFor } from '../../demo/harness/waiting.ts';
import { scratchDir } from '../support/scratch.ts';
import { pluginUnderTest } from './support/rig.ts';

test('two gateways of one user, with no options, each record to a store that their own ocdt finds', {
  timeout: 15 * 60_000,
}, async () => {
  const home = scratchDir();
  // The default port stays free for whoever runs the tests.
  mkdirSync(join(home, '.ocdt', 'ports'), { recursive: true });
  writeFileSync(join(home, '.ocdt', 'ports', '7887'), home);
  const model = await startScriptedModel(() => ({ text: 'Hello.' }));
  onTestFinished(() => model.close());

  async function recordOne() {
    const plugin = { from: pluginUnderTest(), options: { port: undefined, storeDir: undefined } };
    const gateway = await Gateway.create({ modelUrl: model.url, plugin, home });
    onTestFinished(() => gateway.dispose());
    await gateway.start();
    const [, url, storeDir] = await waitFor('the service', () =>
      /is at (\S+), and records to (\S+)/.exec(gateway.log()),
    );
    return { gateway, url, storeDir, runId: (await sendByHttp(gateway, 'Hello')).runId };
  }
  const [first, second] = [await recordOne(), await recordOne()];
  expect(first.storeDir).toBe(join(home, '.ocdt', 'runs'));
  expect(second.storeDir).toContain(join(home, '.ocdt', 'gateways'));
  expect(second.url).not.toBe(first.url);

  for (const { gateway, runId } of [first, second]) {
    const list = async () => JSON.parse(await gateway.openclaw('ocdt', 'runs', '--json')).map(({ id }) => id);
    expect(await waitFor('the run', () => list().then((ids) => ids.length > 0 && ids))).toEqual([runId]);
  }
});
