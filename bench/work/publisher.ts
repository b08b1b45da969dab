import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { sendStep, startPlugin } from '../support/drive.ts';
import { timed } from '../support/measure.ts';
import { Text } from '../support/text.ts';

/** Sends its URL, records when told to, and gives its CPU time when told that everything has arrived. */
export async function publish(dir: string, count: number, everyMs: number): Promise<number> {
  const steps = new Text().steps(count);
  const plugin = await startPlugin(dir);
  process.send?.(plugin._server.url ?? '');
  await once(process, 'message');
  const received = once(process, 'message');
  const { cpuMs } = await timed(async () => {
    for (const [n, message] of steps.entries()) {
      sendStep(plugin.hooks, 'live', message, steps[n - 1]);
      await sleep(everyMs);
    }
    await received;
  });
  await plugin.close();
  return cpuMs;
}
