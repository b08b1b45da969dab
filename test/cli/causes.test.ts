import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { eventually } from '../support/service.ts';
import { setUp } from './support.ts';

const FOLDERS = ['fixtures', '../import/fixtures/files'];

/** Imports the file. `show` prints one of its runs, by its place in the file. */
async function imported(name: string) {
  const service = await setUp({ empty: true });
  const path = FOLDERS.map((folder) => join(import.meta.dirname, folder, `${name}.jsonl`)).find(existsSync);
  const [{ runIds }] = (await service.ocdt('import', path, '--json')).json();
  const show = async (at = 0, ...flags: string[]) => (await service.ocdt('show', runIds[at], ...flags)).stdout;
  return { ...service, runIds, show };
}

describe('the command shows the cause that a recording holds:', () => {
  it("the user's words, without the host's wrappers", async () => {
    const { ocdt, show } = await imported('wrapped-prompts');
    expect(await show()).toMatch(/^Prompt .*\n {2}How many crates are left\?\n\n/m);
    expect(await show(0, '--full')).toMatch(/^Prompt\n.*metadata/m);
    expect((await ocdt('runs', '--json')).json().map((run) => run.promptPreview)).toEqual([
      'Did the order go out?',
      'Order ten more.',
      'How many crates are left?',
    ]);
  });

  it('an exit code, by which the filters find the run', async () => {
    const { show, ids, runIds } = await imported('exit-code');
    expect(await show()).toMatch(/^ {2}4 {2}✗ exec +exit 2 · checking/m);
    expect(await show(0, '--at', '4')).toMatch(/^Exit code +2$/m);
    expect(await ids('--any-tool-failed')).toEqual(runIds);
    expect(await ids('--failed-tool', 'exec')).toEqual(runIds);
  });

  it('writes to the cache, apart from reads', async () => {
    const { show } = await imported('cache-rewritten');
    expect(await show(1)).toContain('(5 in, 10 out, 50,000 written to the cache)');
    expect(await show(2)).toContain('(5 in, 10 out, 50,000 read from the cache)');
  });

  it('a compaction, between the steps where it came', async () => {
    const { show } = await imported('compaction');
    expect(await show(1)).toMatch(/^ {2}4 .*\n +≡ compacted from 150,000 tokens: No summary could be made.\n {2}5 /m);
  });

  it('an answer that was cut off', async () => {
    const { show } = await imported('cut-off');
    expect(await show()).toMatch(/← model +cut off at the token limit · The crates are/);
  });

  it('each delivery of a message', async () => {
    const { show } = await imported('sent-twice');
    expect((await show()).match(/✉ delivered: Ten crates\./g)).toHaveLength(2);
  });

  it('a result that the file has lost, which is no success', async () => {
    const { show } = await imported('lost-results.trajectory');
    expect(await show()).toMatch(/\? read +result lost.*✗ exec +permission denied/s);
  });

  it('a heartbeat, only when asked', async () => {
    const { ids, runIds } = await imported('heartbeat');
    expect(await ids()).toEqual([runIds[1]]);
    expect(await ids('--heartbeats')).toHaveLength(2);
  });

  it('a loop, at the head of show, on its row, to a filter and in the counts', async () => {
    const { show, ocdt, ids, runIds, record, call } = await imported('loop');
    await record({ runId: 'fine' });
    expect(await show()).toMatch(
      /^! loop at 3: `exec` was called 6 times with the same arguments and result\..*^Prompt/ms,
    );

    await eventually(async () => expect(await ids('--finding', 'loop')).toEqual(runIds));
    expect(await ids('--finding', 'sent-twice')).toEqual([]);
    expect((await call('/runs?finding=loop')).body.runs).toMatchObject([{ runId: runIds[0] }]);
    expect((await ocdt('runs')).stdout).toContain('[loop] Is the export ready?');
    expect((await ocdt('stats')).stdout).toMatch(/^Findings +loop in 1 run$/m);
  });
});

describe('background work', () => {
  it('is marked, can be picked or left out, and is never the last run', async () => {
    const { ocdt, ids, record } = await setUp({ empty: true });
    await record({ runId: 'turn' });
    await record({ runId: 'review', sessionKey: 'reviews', background: true, spawnedByRunId: 'turn' });

    expect((await ocdt('runs')).stdout).toMatch(/^review .*\[background\] Report/m);
    expect((await ocdt('show', 'last')).stdout).toMatch(/^turn .*^Spawned +review$/ms);
    expect([await ids('--background'), await ids('--no-background')]).toEqual([['review'], ['turn']]);
  });
});
