import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { exportRuns } from '../../src/export/export-runs.ts';
import { isUserError } from '../../src/model/errors.ts';
import { bundle } from './events.ts';
import { importer, TWO_TURNS, transcript } from './files.ts';

const ODD = [
  null,
  true,
  -1,
  1e308,
  '',
  '[Truncated]',
  [],
  [null],
  {},
  { truncated: true },
  { toString: 1, valueOf: 1 },
];

/** Each place in a value, as its owner and its key. */
const placesIn = (owner) =>
  Object.entries(owner).flatMap(([key, item]) => [[owner, key], ...(item instanceof Object ? placesIn(item) : [])]);

async function anExport() {
  const { store, load } = await importer();
  const [runId] = (await load(bundle())).runIds;
  return Array.fromAsync(await exportRuns(store, { runId, tree: false, redact: false }), (line) => JSON.parse(line));
}

test.each([
  ['a transcript', () => transcript(TWO_TURNS)],
  ['a bundle', () => bundle()],
  ['a sidecar', () => bundle().filter((event) => event.source === 'runtime')],
  ['an export', anExport],
])(
  'whatever stands in place of a value of %s, its runs can be read, imported again and exported',
  async (_, rowsOf) => {
    const { load, store } = await importer();
    const original = JSON.stringify(await rowsOf());
    const changes = fc.array(fc.tuple(fc.noBias(fc.nat()), fc.constantFrom(...ODD)), { minLength: 4, maxLength: 12 });
    const property = fc.asyncProperty(changes, async (chosen) => {
      const rows = JSON.parse(original);
      const places = rows.flatMap(placesIn);
      for (const [seed, value] of chosen) {
        const [owner, key] = places[seed % places.length];
        owner[key] = value;
      }
      const first = await load(rows).catch((error) => (isUserError(error) ? undefined : Promise.reject(error)));
      if (first) expect(await load(rows)).toMatchObject({ imported: 0, runIds: first.runIds });
      for (const runId of first?.runIds ?? []) {
        const last = (await store.getCheckpoints(runId)).at(-1);
        if (last) expect((await store.getContext(last.checkpointId)).messages).toHaveLength(last.context.length);
        const lines = await Array.fromAsync(await exportRuns(store, { runId, tree: false, redact: true }));
        expect(JSON.parse(lines.at(-1))).toMatchObject({ type: 'end', runs: 1 });
      }
    });
    await fc.assert(property, { seed: 53, numRuns: 50 });
  },
);
