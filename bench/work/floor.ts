import { appendFileSync, mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { setImmediate } from 'node:timers/promises';
import type { Message } from '../../src/model/message.ts';
import { timed } from '../support/measure.ts';
import { Text } from '../support/text.ts';
import type { Recording } from './ours.ts';

async function appendEach(path: string, steps: Message[]): Promise<number> {
  let insideMs = 0;
  for (const message of steps) {
    const start = performance.now();
    appendFileSync(path, `${JSON.stringify(message)}\n`);
    insideMs += performance.now() - start;
    await setImmediate();
  }
  return insideMs;
}

/** The least that any recorder does: append each new message to a file. */
export async function record(dir: string, count: number, warmUp: number): Promise<Recording> {
  const text = new Text();
  const steps = text.steps(count);
  mkdirSync(dir);
  await appendEach(`${dir}-warm`, text.steps(warmUp));
  let insideMs = 0;
  globalThis.gc?.();
  const timing = await timed(async () => {
    insideMs = await appendEach(join(dir, 'messages.jsonl'), steps);
  });
  return { ...timing, insideMs };
}
