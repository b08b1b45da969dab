import { once } from 'node:events';
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { messageOf } from '../src/model/errors.ts';
import { fleetTour, type OnEnd } from './fleet.ts';
import { DebugClient } from './harness/debug-client.ts';
import { Gateway, PROJECT_ROOT } from './harness/gateway.ts';
import { startScriptedModel } from './harness/scripted-model.ts';
import { withProgress } from './screen.ts';
import { createAssistant, WORKSPACE } from './story.ts';
import { calendarLogOf, showAddresses, tour } from './tour.ts';

/** Gives the function that prints where to look around. */
async function oneGateway(onEnd: OnEnd): Promise<() => Promise<void>> {
  const model = await startScriptedModel(createAssistant());
  onEnd(() => model.close());
  const gateway = await Gateway.create({ modelUrl: model.url, plugin: { from: { folder: PROJECT_ROOT } } });
  onEnd(() => gateway.dispose());
  const calendar = { enabled: true, config: { logFile: calendarLogOf(gateway) } };
  const paths = [join(import.meta.dirname, 'calendar-plugin')];
  gateway.configure({ plugins: { allow: ['calendar'], load: { paths }, entries: { calendar } } });
  const client = new DebugClient(gateway);
  mkdirSync(gateway.workspaceDir, { recursive: true });
  for (const [name, text] of Object.entries(WORKSPACE)) writeFileSync(join(gateway.workspaceDir, name), text);
  await withProgress(`Starting an OpenClaw gateway in ${gateway.dir}`, async () => {
    await gateway.start();
    await client.ready();
  });
  await tour(gateway, client);
  return () => showAddresses(gateway, client);
}

async function demo(flags: { exit: boolean; fleet: boolean }, signal: AbortSignal): Promise<void> {
  const interrupted = once(signal, 'abort');
  const undos: (() => Promise<void>)[] = [];

  async function play(): Promise<void> {
    const showWhereToLook = await (flags.fleet ? fleetTour : oneGateway)((undo) => undos.push(undo));
    if (flags.exit) return;
    await showWhereToLook();
    await interrupted;
  }

  try {
    await Promise.race([play(), interrupted]);
  } finally {
    await withProgress('\nStopping', async () => {
      while (undos.length > 0) await undos.pop()?.();
    });
  }
}

const interruption = new AbortController();
// These stay in place, because npm passes a Ctrl-C on and it so arrives twice.
for (const name of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(name, () => interruption.abort());

try {
  const flag = { type: 'boolean', default: false } as const;
  const { values } = parseArgs({ options: { exit: flag, fleet: flag } });
  await demo(values, interruption.signal);
} catch (error) {
  if (!interruption.signal.aborted) {
    console.error(`The demo failed: ${messageOf(error)}`);
    process.exitCode = 1;
  }
}
// An interrupted step may still be polling for a gateway that is gone.
process.exit();
