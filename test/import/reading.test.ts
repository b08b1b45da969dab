import { readdirSync } from 'node:fs';
import { constants, gzipSync, zstdCompressSync } from 'node:zlib';
import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { importRuns } from '../../src/import/import-runs.ts';
import { isUserError } from '../../src/model/errors.ts';
import { asks, call, importer, jsonl, says, TWO_TURNS, transcript, user } from './files.ts';

const ROWS = transcript(TWO_TURNS);
const CLEAN = jsonl(ROWS);
const LINES = CLEAN.trimEnd().split('\n');
const utf16 = (text: string) => Buffer.from(text, 'utf16le');
const inTwo = (pack) => Buffer.concat([pack(CLEAN.slice(0, 300)), pack(CLEAN.slice(300))]);
const quota = { quotaBytes: 2 ** 30 };

const FORMS = {
  'a byte-order mark': `\ufeff${CLEAN}`,
  'UTF-16': utf16(`\ufeff${CLEAN}`),
  'big-endian UTF-16': utf16(`\ufeff${CLEAN}`).swap16(),
  CRLF: CLEAN.replaceAll('\n', '\r\n'),
  CR: CLEAN.replaceAll('\n', '\r'),
  'blank lines': `\n \n${LINES.join('\n\t\n')}\n\n`,
  'no last newline': CLEAN.trimEnd(),
  gzip: gzipSync(CLEAN),
  'gzip in two members': inTwo(gzipSync),
  zstd: zstdCompressSync(CLEAN),
  'zstd in two frames': inTwo(zstdCompressSync),
  'zstd in many blocks, with padding and a checksum': Buffer.concat([
    Buffer.from('502a4d18020000000000', 'hex'),
    zstdCompressSync(CLEAN + ' '.repeat(400_000), { params: { [constants.ZSTD_c_checksumFlag]: 1 } }),
  ]),
  'gzip of UTF-16': gzipSync(utf16(`\ufeff${CLEAN}`)),
  'a JSON array': JSON.stringify(ROWS),
  'an indented JSON array': JSON.stringify(ROWS, null, 2),
  'indented objects': ROWS.map((row) => JSON.stringify(row, null, 2)).join('\n'),
  'itself twice over': CLEAN + CLEAN,
};

test.each(Object.entries(FORMS))(
  "a file with %s gives the clean file's result, in chunks of any size",
  async (_, file) => {
    const [clean, other] = [await importer(), await importer()];
    const expected = await clean.load(CLEAN);
    const bytes = [...Buffer.from(file)].map((byte) => Uint8Array.of(byte));
    expect(await other.load(file)).toEqual(expected);
    expect(await importRuns(other.store, bytes, quota)).toEqual({ ...expected, imported: 0 });
    expect(await other.everything()).toEqual(await clean.everything());
  },
);

test.each([
  ['cut inside a string', '{"type":"mess'],
  ['cut between values', '{"type":"message","message":{'],
  ['without its start', 'ge","message":{"type":"message","message":{"role":"user"}}}'],
  ['of plain text', 'Connection closed {by peer}'],
  ['that is no object', '42'],
  ['with a message that is none', '{"type":"message","message":7}'],
  ['with no type', '{"hello":1}'],
])('a line %s is skipped with a warning that has its number', async (_, damage) => {
  const { load, store } = await importer();
  const { runIds, warnings } = await load(LINES.toSpliced(3, 0, damage).join('\r\n'));
  expect(warnings).toEqual([{ line: 4, message: expect.stringContaining('Line 4') }]);
  expect(await store.getRun(runIds[0])).toMatchObject({
    totals: { checkpoints: 10 },
    notices: ['Line 4 of the file is damaged, so a step may be missing.'],
  });
});

test('UTF-16 with no byte-order mark is refused, and the message names that', async () => {
  await expect((await importer()).load(utf16(CLEAN))).rejects.toThrow('UTF-16 needs its byte-order mark');
});

test('stray characters before the header cost nothing but a warning', async () => {
  const { load } = await importer();
  const { runIds } = await load(CLEAN);
  expect(await load(`xx${CLEAN}`)).toMatchObject({ imported: 0, runIds, warnings: [{ line: 1 }] });
});

test('a line in another encoding is skipped, not misread', async () => {
  const { load } = await importer();
  const { warnings } = await load(Buffer.from(jsonl(transcript([user('café'), says('a')])), 'latin1'));
  expect(warnings).toEqual([{ line: 2, message: 'Line 2 is not valid UTF-8, and was skipped.' }]);
});

test('warnings are bounded, and the last one counts the rest', async () => {
  const { warnings } = await (await importer()).load(CLEAN + 'noise\n'.repeat(5000));
  expect(warnings).toHaveLength(101);
  expect(warnings.at(-1)).toEqual({ message: '4900 more warnings were left out.' });
});

const nested = (depth: number) => JSON.parse(`${'['.repeat(depth)}${']'.repeat(depth)}`);
const withLast = (message) => jsonl(transcript([...TWO_TURNS, message]));
const cutShort = (packed: Buffer) => packed.subarray(0, -20);

test.each([
  ['an empty file', '', {}, 'UNRECOGNIZED_FORMAT', /empty\. Expected an OpenClaw session transcript/],
  ['a table', 'a,b\n1,2\n', {}, 'UNRECOGNIZED_FORMAT', /no known kind\. Expected/],
  ["another tool's log", '{"type":"user","message":{"role":"user"}}', {}, 'UNRECOGNIZED_FORMAT', /Expected/],
  ["a bundle's manifest", '{\n "traceSchema": "openclaw-trajectory"\n}', {}, 'UNRECOGNIZED_FORMAT', /events\.jsonl/],
  ['a newer export', '{"type":"ocdt-export","version":99}', {}, 'UNSUPPORTED', /version 99.*Upgrade/],
  ['gzip that is cut short', cutShort(gzipSync(CLEAN)), {}, 'INVALID_INPUT', /gzip file is damaged/],
  ['zstd that is cut short', cutShort(zstdCompressSync(CLEAN)), {}, 'INVALID_INPUT', /zstd file is damaged/],
  ['a large file', CLEAN, { fileBytes: 1000 }, 'TOO_LARGE', /^The file is larger than the limit/],
  ['a large packed file', gzipSync(CLEAN + ' '.repeat(1e6)), { fileBytes: 1e5 }, 'TOO_LARGE', /^Unpacked/],
  ['a long line', withLast(user('x'.repeat(2e5))), { lineBytes: 1e5 }, 'TOO_LARGE', /^Line 11 is longer/],
  ['deep nesting', withLast(asks([call('a', 'b', nested(300))])), {}, 'TOO_LARGE', /^Line 11 is nested.*256/],
  ['a crowded line', withLast(asks(Array(200).fill(0))), { lineValues: 100 }, 'TOO_LARGE', /^Line 11 holds/],
  ['many rows', CLEAN, { rows: 5 }, 'TOO_LARGE', /limit of 5 rows/],
])('%s is refused with the cause, and stores nothing', async (_, file, limits, code, message) => {
  const { load, store, storeDir } = await importer();
  await expect(load(file, { limits })).rejects.toMatchObject({ code, message: expect.stringMatching(message) });
  expect(await store.listRuns()).toEqual([]);
  expect(readdirSync(storeDir)).toEqual(['.store']);
});

test.each([
  ['of another kind', '', 'plain text\n', 'UNRECOGNIZED_FORMAT'],
  ['whose line never ends', '{"type":"', 'x', 'TOO_LARGE'],
])('a file %s is refused without being read to its end', async (_, start, filler, code) => {
  const { store } = await importer();
  function* endless() {
    yield Buffer.from(start);
    for (;;) yield Buffer.from(filler.repeat(1000));
  }
  await expect(importRuns(store, endless(), { ...quota, limits: { lineBytes: 1e5 } })).rejects.toMatchObject({ code });
});

test('an upload that breaks off stores nothing', async () => {
  const { store } = await importer();
  async function* upload() {
    yield Buffer.from(CLEAN);
    throw new Error('connection reset');
  }
  await expect(importRuns(store, upload(), quota)).rejects.toThrow('connection reset');
  expect(await store.listRuns()).toEqual([]);
});

test('cutting lines short costs exactly those lines, and names each', async () => {
  const { load } = await importer();
  const cuts = fc.uniqueArray(fc.tuple(fc.integer({ min: 1, max: LINES.length - 1 }), fc.nat()), {
    selector: ([n]) => n,
  });
  const property = fc.asyncProperty(cuts, async (chosen) => {
    const lengths = new Map(chosen.map(([n, seed]) => [n, 1 + (seed % (LINES[n].length - 1))]));
    const damaged = await load(LINES.map((line, n) => line.slice(0, lengths.get(n))).join('\n'));
    const named = damaged.warnings.flatMap(({ line }) => line ?? []);
    expect(named).toEqual([...lengths.keys()].map((n) => n + 1).sort((a, b) => a - b));
    const without = await load(LINES.filter((_, n) => !lengths.has(n)).join('\n'));
    expect(without).toMatchObject({ imported: 0, runIds: damaged.runIds });
  });
  await fc.assert(property, { seed: 51, numRuns: 60 });
});

test('whatever bytes are changed, the file is imported whole or refused', async () => {
  const { load, read, store } = await importer();
  const byte = fc.oneof(fc.nat(255), fc.constantFrom(...Buffer.from('{}[]"\\\n,')));
  const property = fc.asyncProperty(
    fc.array(fc.tuple(fc.nat(CLEAN.length - 1), byte), { maxLength: 8 }),
    async (changes) => {
      const file = Buffer.from(CLEAN);
      for (const [place, value] of changes) file[place] = value;
      const { runIds } = await load(file).catch((error) =>
        isUserError(error) ? { runIds: [] } : Promise.reject(error),
      );
      for (const { run, steps } of await Promise.all(runIds.map(read))) {
        expect(run.status).not.toBe('running');
        expect((await store.getContext(steps.at(-1).checkpointId)).messages).toHaveLength(steps.at(-1).context.length);
      }
    },
  );
  await fc.assert(property, { seed: 52, numRuns: 100 });
});
