import assert from 'node:assert/strict';
import { appendFileSync, createReadStream } from 'node:fs';
import type { Plugin } from '../../plugin/create-plugin.ts';
import { importRuns } from '../../src/import/import-runs.ts';
import { startPlugin } from '../support/drive.ts';
import { type Timing, timed } from '../support/measure.ts';
import { Text } from '../support/text.ts';

const SAMPLE_EVERY_MS = 200;

export interface ImportCost extends Timing {
  resident: number;
}

/** Sessions of 20 turns, each a prompt and five tool calls with 8 kB results. */
export function writeTranscript(path: string, bytes: number): void {
  const text = new Text();
  for (let session = 0, written = 0; written < bytes; session += 1) {
    const timestamp = new Date(session * 60_000).toISOString();
    const messages = Array.from({ length: 20 }, () => [text.user(300), ...text.steps(10, 8000)]).flat();
    const rows = [
      { type: 'session', version: 3, id: `session-${session}`, timestamp },
      ...messages.map((message, n) => ({
        type: 'message',
        id: `m${n}`,
        parentId: n ? `m${n - 1}` : null,
        timestamp,
        message,
      })),
    ];
    const lines = rows.map((row) => `${JSON.stringify(row)}\n`).join('');
    appendFileSync(path, lines);
    written += Buffer.byteLength(lines);
  }
}

export async function importFile({ _store }: Plugin, path: string): Promise<void> {
  assert((await importRuns(_store, createReadStream(path), { quotaBytes: 2 ** 31 })).imported > 0);
}

export async function cost(dir: string, transcript: string): Promise<ImportCost> {
  const plugin = await startPlugin(dir);
  const timing = await timed(() => importFile(plugin, transcript));
  await plugin.close();
  return { ...timing, resident: process.resourceUsage().maxRSS * 1024 };
}

/** The heap and the buffers that survive a collection. Resident memory also holds garbage that V8 has left for later. */
export async function mostInUse(dir: string, transcript: string): Promise<number> {
  const plugin = await startPlugin(dir);
  let most = 0;
  const timer = setInterval(() => {
    globalThis.gc?.();
    const { heapUsed, external } = process.memoryUsage();
    most = Math.max(most, heapUsed + external);
  }, SAMPLE_EVERY_MS);
  await importFile(plugin, transcript);
  clearInterval(timer);
  await plugin.close();
  return most;
}
