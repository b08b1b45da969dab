import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { resultText } from '../../src/model/message.ts';
import { CAPTURED, EXECUTE, forkBench } from '../support/forks.ts';
import { act, edit, exec, fileBench, filesIn, folderWith, read, recordJob, write } from './file-world.ts';

const ISOLATE = { toolPolicyMap: { '*': 'isolate' } };
const JOB = [
  [read('price.js')],
  [edit('price.js', 'old', 'bad')],
  [exec('npm test')],
  [{ tool: 'get_weather', args: {} }],
];
const textsOf = ({ results }) => results.map(({ result }) => resultText(result));
const PLAN = `query($input: ForkRunInput!) { forkPlan(input: $input) {
  needsToken executesTools isolatesTools warnings toolCalls { toolName executes isolated } userErrors { message } } }`;

async function recorded(batches = JOB) {
  const bench = await fileBench();
  const dir = folderWith({ 'price.js': 'old' });
  const source = await recordJob(bench, 'source', dir, batches);
  const plan = async (input, headers = bench.signed) =>
    (await bench.graphql(PLAN, { input: { checkpointId: source[0].checkpointId, ...input } }, headers)).forkPlan;
  return { ...bench, dir, source, plan };
}

describe('an isolated fork', () => {
  it('tests its own edit, reuses what still holds, and leaves the workspace and no copy behind', async () => {
    const { forkWith, executed, dir, storeDir } = await recorded();
    act(dir, write('price.js', "the user's later edit"));
    const fork = await forkWith([[read('./price.js')], [edit('price.js', 'old', 'good')], ...JOB.slice(2)], ISOLATE);

    expect(textsOf(fork)).toEqual(['old', 'done', '{"price.js":"good"}', 'real get_weather']);
    expect(fork.results.map(({ origin, isolated, stale }) => [origin, isolated, stale])).toEqual([
      ['REPLAYED', undefined, undefined],
      ['LIVE', true, undefined],
      ['LIVE', true, undefined],
      ['REPLAYED', undefined, undefined],
    ]);
    expect(executed.map(({ isolated }) => isolated)).toEqual([true, true]);
    expect(filesIn(dir)).toEqual({ 'price.js': "the user's later edit" });
    const copies = join(storeDir, '.store', 'copies');
    expect(existsSync(copies) ? readdirSync(copies) : []).toEqual([]);
  });

  it('runs no tool and needs no token when it repeats the recording, from any fork point', async () => {
    const { fork, forkWith, executed, source, plan } = await recorded([
      ...JOB,
      [write('a', '1'), exec('./bump a'), read('a')],
    ]);
    for (const { index } of source.slice(0, -1)) {
      const { checkpoints, diff } = await fork(index, { ...CAPTURED, ...ISOLATE });
      expect([diff.identical, checkpoints.map(({ workspace }) => workspace)]).toEqual([
        true,
        source.map(({ workspace }) => workspace),
      ]);
    }
    await forkWith(JOB, ISOLATE);
    expect(executed).toEqual([]);
    const toolPolicies = [{ tool: '*', policy: 'ISOLATE' }];
    expect(await plan({ model: { mode: 'CAPTURED' }, toolPolicies })).toMatchObject({
      needsToken: false,
      isolatesTools: false,
    });
    expect(await plan({ toolPolicies })).toMatchObject({ needsToken: true, isolatesTools: true, executesTools: false });
  });

  it("does not take over the source's next edit from a scan that came late", async () => {
    const bench = await fileBench();
    const source = await recordJob(bench, 'source', folderWith({ 'price.js': 'old' }), JOB, { scansLate: true });
    expect(source[3]).toMatchObject({ boundary: 'after_tool_call', workspace: { inexact: expect.any(String) } });
    const fork = await bench.forkWith([JOB[0], [edit('price.js', 'old', 'good')], JOB[2]], ISOLATE);
    expect(textsOf(fork)).toEqual(['old', 'done', '{"price.js":"good"}']);
  });

  it('reuses a result again once another way has led to the same files', async () => {
    const { forkWith } = await recorded();
    const { results } = await forkWith([[write('price.js', 'bad')], [exec('npm test')]], ISOLATE);
    expect(results.map(({ origin }) => origin)).toEqual(['LIVE', 'REPLAYED']);
  });

  it('is forked in turn from its own files', async () => {
    const { forkWith } = await recorded();
    const { run } = await forkWith([[write('price.js', 'mine')]], ISOLATE);
    const second = await forkWith([[exec('npm test')]], ISOLATE, { index: -3, runId: run.runId });
    expect(textsOf(second).at(-1)).toBe('{"price.js":"mine"}');
  });

  it('reuses the commands that a rule names, with an onMiss of their own', async () => {
    const { forkWith, executed } = await recorded([[exec('curl https://example.invalid/a')]]);
    const rules = [{ tool: 'exec', args: { command: 'curl *' }, policy: 'reuse_result', onMiss: 'stop' }];
    const batches = [
      [exec('./bump a')],
      [exec('curl https://example.invalid/a')],
      [exec('curl https://example.invalid/b')],
    ];
    const { run, results } = await forkWith(batches, { ...ISOLATE, rules });

    expect(results.map(({ origin, stale }) => [origin, stale])).toEqual([
      ['LIVE', undefined],
      ['REPLAYED', undefined],
      ['FORBIDDEN', undefined],
    ]);
    expect([run.fork.endReason, executed.length]).toEqual(['tool_miss', 1]);
  });

  it('says that a command which needs the network may not have told the truth', async () => {
    const { results } = await (await recorded()).forkWith([[exec('curl https://example.invalid')]], ISOLATE);
    expect(results[0]).toMatchObject({ isolated: true, stale: expect.stringContaining('network') });
  });

  it('reuses a shell that cannot be confined, says so, and never falls back to the real workspace', async () => {
    const { forkWith, executed, host, plan } = await recorded();
    host.tools.isolation = async () => ({ shell: 'bubblewrap is missing' });
    const { results } = await forkWith([[write('price.js', 'good')], [exec('npm test')], [exec('./bump a')]], {
      ...ISOLATE,
      onMiss: 'execute',
    });

    expect(results.map(({ origin }) => origin)).toEqual(['LIVE', 'REPLAYED', 'FORBIDDEN']);
    expect([results[1].stale, executed]).toEqual([
      expect.stringContaining('write'),
      [expect.objectContaining({ isolated: true })],
    ]);
    expect((await plan({ toolPolicies: [{ tool: '*', policy: 'ISOLATE' }] })).warnings).toContainEqual(
      expect.stringContaining('bubblewrap is missing'),
    );
  });

  it('says so when its fork point lies between calls that changed files together', async () => {
    const { forkWith } = await recorded([[write('a', '1'), write('b', '2')]]);
    const edits = { toolArgs: [{ toolCallId: 'sources0c1', args: { path: 'b', content: '3' } }] };
    const { results } = await forkWith([], { ...ISOLATE, edits }, { index: 4 });
    expect(results[1].stale).toContain('the fork point lies between calls');
  });

  it('is refused, with the reason, for a run whose files were not recorded', async () => {
    const { status, body } = await (await forkBench()).start(1, ISOLATE);
    expect([status, body.error.message]).toEqual([422, expect.stringContaining('nothing can be isolated')]);
  });
});

describe('a fork that executes in the real workspace', () => {
  it('is warned of what has changed there, by name only with the token', async () => {
    const { dir, plan } = await recorded();
    act(dir, write('later.md', 'mine'));
    const input = { model: { mode: 'CAPTURED' }, toolPolicies: [{ tool: '*', policy: 'RE_EXECUTE' }] };
    expect((await plan(input)).warnings).toEqual([
      expect.stringMatching(/changed since the fork point: later.md, price.js/),
    ]);
    expect((await plan(input, {})).warnings).toEqual([expect.stringMatching(/changed since the fork point\./)]);
  });

  it('records the files that it met and left', async () => {
    const { dir, fork, source } = await recorded([[write('price.js', 'bad')]]);
    act(dir, write('later.md', 'mine'));
    const { checkpoints } = await fork(0, { ...CAPTURED, ...EXECUTE });
    expect(checkpoints.at(-1).workspace.tree).not.toBe(source.at(-1).workspace.tree);
  });
});
