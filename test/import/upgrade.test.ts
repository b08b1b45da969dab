import { cpSync } from 'node:fs';
import { expect, test } from 'vitest';
import { scratchDir } from '../support/scratch.ts';
import { fixture, importer } from './files.ts';

/** The first release imported these into `released-store`. Never make that folder again. */
const FILES = [
  'in-a-row.jsonl',
  'codex-refused.trajectory.jsonl',
  'lost-results.trajectory.jsonl',
  'gemini-cached.jsonl',
];

async function upgraded() {
  const storeDir = scratchDir();
  cpSync(new URL('fixtures/released-store', import.meta.url), storeDir, { recursive: true });
  return importer({ storeDir });
}

test('what the first release imported stays as it is when the files are imported again, which adds only what is read otherwise now', async () => {
  const { load, everything } = await upgraded();
  const before = await everything();
  const warnings = [];
  for (const name of FILES) warnings.push(...(await load(fixture(name))).warnings);
  const after = new Map((await everything()).map(({ run, steps }) => [run.runId, steps]));

  expect([before.length, after.size]).toEqual([12, 17]);
  expect(warnings.filter(({ message }) => message.includes('is another version of'))).toHaveLength(5);
  for (const { run, steps } of before) expect(after.get(run.runId).slice(0, steps.length)).toEqual(steps);
  for (const name of FILES) expect(await load(fixture(name))).toMatchObject({ imported: 0 });
});
