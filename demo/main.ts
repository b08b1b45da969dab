import { once } from 'node:events';
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { messageOf } from '../src/model/errors.ts';
import { DebugClient } from './harness/debug-client.ts';
import { Gateway, PROJECT_ROOT } from './harness/gateway.ts';
import { startScriptedModel } from './harness/scripted-model.ts';
import { withProgress } from './screen.ts';
import { createAnalyst, WORKSPACE } from './story.ts';
import { showAddresses, tour } from './tour.ts';

async function demo(exitWhenDone: boolean, signal: AbortSignal): Promise<void> {
  const interrupted = once(signal, 'abort');
  const model = await startScriptedModel(createAnalyst());
  const gateway = await Gateway.create({ modelUrl: model.url, plugin: { from: { folder: PROJECT_ROOT } } });
  const client = new DebugClient(gateway);
  mkdirSync(gateway.workspaceDir, { recursive: true });
  for (const [name, text] of Object.entries(WORKSPACE)) writeFileSync(join(gateway.workspaceDir, name), text);

  async function play(): Promise<void> {
    await withProgress(`Starting an OpenClaw gateway in ${gateway.dir}`, async () => {
      await gateway.start();
      await client.ready();
    });
    await tour(gateway, client);
    if (exitWhenDone) return;
    await showAddresses(gateway, client);
    await interrupted;
  }

  try {
    await Promise.race([play(), interrupted]);
  } finally {
    await withProgress('\nStopping', () => gateway.dispose());
    await model.close();
  }
}

const interruption = new AbortController();
// These stay in place, because npm passes a Ctrl-C on and it so arrives twice.
for (const name of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(name, () => interruption.abort());

try {
  const { values } = parseArgs({ options: { exit: { type: 'boolean', default: false } } });
  await demo(values.exit, interruption.signal);
} catch (error) {
  if (!interruption.signal.aborted) {
    console.error(`The demo failed: ${messageOf(error)}`);
    process.exitCode = 1;
  }
}
// An interrupted step may still be polling for a gateway that is gone.
process.exit();
