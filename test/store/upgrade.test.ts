import { cpSync, globSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { statfs } from 'node:fs/promises';
import { join } from 'node:path';
import { expect, it, onTestFinished, vi } from 'vitest';
import { DiskBackend } from '../../src/store/disk/disk-backend.ts';
import { scratchDir } from '../support/scratch.ts';

vi.mock('node:fs/promises', async (original) => {
  const real = await original();
  return { ...real, statfs: vi.fn(real.statfs) };
});

function copyOf(fixture) {
  const storeDir = scratchDir();
  cpSync(join(import.meta.dirname, '../fixtures', fixture), storeDir, { recursive: true });
  return storeDir;
}

function open(storeDir) {
  const warnings = [];
  const backend = new DiskBackend({ storeDir, maxRuns: 10, logger: { warn: (line) => warnings.push(line) } });
  onTestFinished(() => backend.close());
  return { backend, warnings };
}

async function readAll({ reader }) {
  const [runs] = await reader.query([{ filter: { includeTrials: true } }]);
  return { runs, checkpoints: await reader.headers(runs.map(({ runId }) => runId)) };
}

const filesOf = (storeDir, names = 'run.json,checkpoints.jsonl') => globSync(join(storeDir, `*/{${names}}`));
const bytesOf = (paths) => paths.reduce((sum, path) => sum + statSync(path).size, 0);
const oldLines = (storeDir) =>
  filesOf(storeDir)
    .flatMap((path) => readFileSync(path, 'utf8').trimEnd().split('\n'))
    .filter((line) => !line.startsWith('{"v":3,') && !line.includes('"pack":'));

it.each(['store-v1', 'store-v2', 'release-0.2.0/store'])(
  '%s reads the same on a full disk, after an upgrade that was cut off, and after the whole one',
  async (fixture) => {
    const storeDir = copyOf(fixture);
    const before = { lines: oldLines(storeDir), bytes: bytesOf(filesOf(storeDir)) };
    statfs.mockResolvedValueOnce({ bavail: 0, bsize: 4096 });
    const full = open(storeDir);
    await full.backend.upgrader.done;
    const expected = await readAll(full.backend);
    await full.backend.close();
    expect(full.warnings).toEqual([expect.stringContaining('the disk is nearly full')]);
    expect(oldLines(storeDir)).toEqual(before.lines);

    statfs.mockResolvedValueOnce({ bavail: 1e9, bsize: 4096 }).mockRejectedValueOnce(new Error('cut off'));
    const cutOff = open(storeDir).backend;
    await cutOff.upgrader.done;
    expect(await readAll(cutOff)).toEqual(expected);
    await cutOff.close();
    expect(oldLines(storeDir).length).toBeLessThan(before.lines.length);

    const { backend, warnings } = open(storeDir);
    await backend.upgrader.done;
    expect([oldLines(storeDir), warnings]).toEqual([[], []]);
    expect(await readAll(backend)).toEqual(expected);
    expect(bytesOf(filesOf(storeDir))).toBeLessThan(1.2 * before.bytes);
    expect((await backend.upkeep.status()).bytes.runs).toBe(bytesOf(filesOf(storeDir, '*.json,*.jsonl')));
  },
);

it('goes on past a run that it may not write', async () => {
  const storeDir = copyOf('store-v1');
  statfs.mockRejectedValueOnce(Object.assign(new Error('permission denied'), { code: 'EACCES' }));
  const { backend, warnings } = open(storeDir);
  await backend.upgrader.done;
  expect(warnings).toEqual([expect.stringContaining('was not rewritten')]);
  expect(
    globSync(join(storeDir, '*/run.json')).filter((path) => readFileSync(path, 'utf8').startsWith('{"v":3')),
  ).toHaveLength(2);
});

it('keeps a write that arrives while its run is being rewritten, and a damaged line', async () => {
  const storeDir = copyOf('store-v2');
  const path = join(storeDir, 'files', 'checkpoints.jsonl');
  writeFileSync(path, `{"v":1,"torn\n${readFileSync(path, 'utf8')}`);
  const { backend } = open(storeDir);
  let added = 0;
  statfs.mockImplementation(async () => {
    const checkpoint = { checkpointId: `late-${added++}`, runId: 'files', boundary: 'agent_end' };
    await new Promise((done) => backend.writer.write({ runId: 'files', checkpoint, done }));
    return { bavail: 1e9, bsize: 4096 };
  });
  onTestFinished(() => statfs.mockReset());
  await backend.upgrader.done;

  const text = readFileSync(path, 'utf8');
  expect(added).toBeGreaterThan(1);
  expect(text.match(/"late-\d+"/g)).toHaveLength(added);
  expect(text).toMatch(/^\{"v":1,"torn\n/);
});
