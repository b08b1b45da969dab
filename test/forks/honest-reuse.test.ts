import { describe, expect, it } from 'vitest';
import { findingsOf } from '../../src/findings/find.ts';
import { resultMessage, resultText } from '../../src/model/message.ts';
import { readTurn } from '../../src/sessions/turn.ts';
import { CAPTURED, REUSE } from '../support/forks.ts';
import { act, edit, exec, fileBench, folderWith, read, recordJob, write } from './file-world.ts';

const BAD_JOB = [[read('price.js')], [edit('price.js', 'old', 'bad')], [exec('npm test')], [read('price.js')]];
const summaryOf = ({ results }) =>
  results.map(({ result, stale, miss }) => (miss ? 'miss' : `${resultText(result)}${stale ? ' (stale)' : ''}`));

describe.each([true, false])('reuse, where recording the workspace is %s', (record) => {
  async function recorded(batches = BAD_JOB) {
    const bench = await fileBench({ workspace: { record } });
    const dir = folderWith({ 'price.js': 'old', 'other.js': 'same' });
    return { ...bench, dir, source: await recordJob(bench, 'source', dir, batches) };
  }

  it('marks old test output as stale after another edit, and counts it for the fork', async () => {
    const { forkWith } = await recorded();
    const mocked = { toolPolicyMap: { edit: 'mock_result', '*': 'reuse_result' }, mockResults: { edit: 'done' } };
    const fork = await forkWith([[edit('price.js', 'old', 'good')], [exec('npm test')], [read('nothing.js')]], mocked);

    expect(fork.results[1].stale).toBe('the fork called edit (price.js), which the recording did not');
    expect(fork.run.fork).toMatchObject({ staleCalls: 1, missedCalls: 1 });
  });

  it('gives a file as it was at that point, however its path is spelt and however often it is read', async () => {
    const { forkWith, dir } = await recorded();
    const reads = [[read('./price.js')], [read(`${dir}/price.js`)], [read('x/../price.js')]];
    const fork = await forkWith([...reads, [edit('./price.js', 'old', 'bad')], ...reads], REUSE);
    expect(summaryOf(fork)).toEqual(['old', 'old', 'old', 'done', 'bad', 'bad', 'bad']);
    expect(fork.run.fork.staleCalls).toBeUndefined();
  });

  it('marks a result from later in the run as stale', async () => {
    const { forkWith } = await recorded(BAD_JOB.slice(1));
    const { results } = await forkWith([[read('price.js')]], REUSE);
    expect(results[0].stale).toBe('it was recorded after edit (price.js), which the fork has not done');
  });

  it('matches a call from before the fork point, and knows whether it still holds', async () => {
    const { forkWith } = await recorded([[read('price.js'), read('other.js')], [edit('price.js', 'old', 'bad')]]);
    const fork = await forkWith([[read('other.js')], [read('price.js')]], REUSE, { index: -3 });
    expect(summaryOf(fork).slice(3)).toEqual(['same', 'old (stale)']);
  });

  it('reads a file that the run had written, and edited', async () => {
    const { forkWith } = await recorded([[write('new.md', 'one two')], [edit('new.md', 'two', 'three')]]);
    const fork = await forkWith([[read('new.md')], [edit('new.md', 'two', 'three')], [read('./new.md')]], REUSE, {
      index: 4,
    });
    expect(summaryOf(fork).slice(1)).toEqual(['one two', 'done', 'one three']);
  });

  it('finds nothing stale in a plain replay, and what follows a forbidden edit stale', async () => {
    const { fork } = await recorded();
    expect(summaryOf(await fork(0, { ...CAPTURED, ...REUSE })).join()).not.toContain('stale');
    const forbidden = await fork(0, { ...CAPTURED, toolPolicyMap: { edit: 'forbid_replay', '*': 'reuse_result' } });
    expect(summaryOf(forbidden).slice(2)).toEqual([expect.stringContaining('(stale)'), 'old']);
  });

  it.each([
    ['a build', exec('npm run build'), exec('npm test')],
    ['an install', exec('npm ci'), read('node_modules/a.js')],
    ['a write to an ignored file', write('.env', 'A=1'), exec('npm test')],
  ])('marks a result as stale without %s, which no snapshot shows', async (_, skipped, asked) => {
    const bench = await fileBench({ workspace: { record } });
    await recordJob(bench, 'source', folderWith({ '.gitignore': '.env', '.env': '' }), [[skipped], [asked]]);
    expect((await bench.forkWith([[asked]], REUSE)).results[0].stale).toContain('which the fork has not done');
    expect((await bench.forkWith([[skipped], [asked]], REUSE)).run.fork.staleCalls).toBeUndefined();
    if (!record) return;
    await bench.forkWith([[asked]], { toolPolicyMap: { '*': 'isolate' } });
    expect(bench.executed).toMatchObject([{ toolName: asked.tool, args: asked.args, isolated: true }]);
  });

  it('does not take a call that the host refused for done', async () => {
    const { forkWith, host, dir } = await recorded([[write('price.js', 'new')], [exec('npm test')]]);
    act(dir, write('price.js', 'old'));
    host.tools.execute = async ({ calls }) =>
      calls.map((call) => ({ result: resultMessage(call, 'Not allowed.', true), refused: true }));
    const config = { toolPolicyMap: { write: 're_execute', '*': 'reuse_result' } };
    const fork = await forkWith([[write('price.js', 'new')], [exec('npm test')], [read('price.js')]], config);
    expect(summaryOf(fork).slice(1)).toEqual([expect.stringContaining('(stale)'), 'miss']);
  });

  it('keeps the count in a fork of the fork', async () => {
    const { forkWith, fork } = await recorded(BAD_JOB.slice(1));
    const { run } = await forkWith([[read('price.js')], [read('nothing.js')]], REUSE);
    for (const index of [0, -3]) {
      expect((await fork(index, { ...CAPTURED, ...REUSE }, run.runId)).run.fork).toMatchObject({
        staleCalls: 1,
        missedCalls: 1,
      });
    }
  });
});

it('a miss is not reported as a failure that the model passed over', async () => {
  const bench = await fileBench();
  await recordJob(bench, 'source', folderWith({}), [[exec('ls')]]);
  const { run, results } = await bench.forkWith([[write('a', 'b')], { text: 'Saved.' }], REUSE);
  expect([results[0].isError, await findingsOf(await readTurn(bench.store.reader, run))]).toEqual([true, []]);
});

it('a command that seems only to report counts as writing where the snapshots show that it did', async () => {
  const bench = await fileBench();
  await recordJob(bench, 'source', folderWith({}), [[exec('npm test -- --update')], [read('expected')]]);
  expect((await bench.forkWith([[read('expected')]], REUSE)).results[0].stale).toContain('npm test -- --update');
  const twice = [[exec('npm test -- --update')], [exec('npm test -- --update')], [read('expected')]];
  expect(summaryOf(await bench.forkWith(twice, REUSE))).toEqual(['done', 'done', 'updated']);
});
