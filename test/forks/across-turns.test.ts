import { describe, expect, it } from 'vitest';
import { compareRuns } from '../../src/diff/compare-runs.ts';
import { toolCallNodeId } from '../../src/model/ids.ts';
import { resultText, textOf } from '../../src/model/message.ts';
import { withOtherAnswer } from '../../src/model/openclaw-subagents.ts';
import { CAPTURED, REUSE } from '../support/forks.ts';
import { act, fileBench, folderWith, read, recordJob, write } from './file-world.ts';

const AUTO = { modelOverride: { mode: 'auto' } };
const ISOLATE = { toolPolicyMap: { '*': 'isolate' } };
const textsOf = ({ messages }) => messages.map(textOf).filter(Boolean);

/** Three turns of one session, with a heartbeat between the first two. */
async function session({ between = () => {}, second = {}, asks = read('note') } = {}) {
  const bench = await fileBench();
  const dir = folderWith({ rate: '5' });
  let history = [];
  const turn = async (runId, prompt, batches, facts = {}) => {
    const checkpoints = await recordJob(bench, runId, dir, batches, { prompt, history, ...facts });
    history = (await bench.store.getContext(checkpoints.at(-1).checkpointId)).messages;
    return checkpoints;
  };
  const first = await turn('source', 'Note the rate.', [[read('rate')], [write('note', 'wrong')]]);
  await recordJob(bench, 'beat', dir, [], { trigger: 'heartbeat' });
  between(dir);
  await turn('second', 'What did you note?', [[asks]], second);
  await turn('third', 'Thanks.', []);
  return { ...bench, first };
}

describe('laterTurns', () => {
  it("answers the session's next messages on top of the fork's own conversation and files", async () => {
    const { forkWith, requests } = await session();
    const batches = [
      [write('note', 'right')],
      { text: 'Noted.' },
      [read('note')],
      { text: 'It is right.' },
      { text: 'Welcome.' },
    ];
    const { run, checkpoints } = await forkWith(batches, { ...ISOLATE, laterTurns: 2 });

    expect(textsOf(requests.at(-1))).toEqual([
      'Note the rate.',
      'done',
      'Noted.',
      'What did you note?',
      'right',
      'It is right.',
      'Thanks.',
    ]);
    expect(run).toMatchObject({
      status: 'completed',
      prompt: { preview: 'Note the rate.' },
      reply: { preview: 'Welcome.' },
    });
    expect(
      checkpoints.flatMap(({ laterTurnOf, prompt }) => (laterTurnOf ? [[laterTurnOf, textOf(prompt)]] : [])),
    ).toEqual([
      ['second', 'What did you note?'],
      ['third', 'Thanks.'],
    ]);
  });

  it('replays them while nothing differs, and goes live in the turn in which something does', async () => {
    const { fork, requests, executed } = await session();
    const same = await fork(0, { ...AUTO, ...ISOLATE, laterTurns: 5 });
    expect([same.run.reply.preview, requests, executed]).toEqual(['Done with: Thanks.', [], []]);

    await fork(0, {
      ...AUTO,
      ...REUSE,
      laterTurns: 1,
      mocks: [{ tool: 'read', args: { path: 'note' }, result: 'mocked' }],
    });
    expect(requests.map((request) => textsOf(request).slice(-2))).toEqual([['What did you note?', 'mocked']]);
  });

  it('is compared with all the turns that it went through', async () => {
    const { fork, store } = await session();
    const diffOf = async (config) =>
      compareRuns(store, 'source', (await fork(0, { ...CAPTURED, ...REUSE, laterTurns: 2, ...config })).run.runId);
    expect(await diffOf({})).toMatchObject({ identical: true, summary: expect.stringContaining('with 2 later turns') });
    const { toolCallDiffs } = await diffOf({ mocks: [{ tool: 'read', args: { path: 'note' }, result: 'mocked' }] });
    expect(toolCallDiffs).toMatchObject([{ kind: 'changed', toolName: 'read' }]);
  });

  it('goes on from the turn of the fork point in a fork that was itself carried on', async () => {
    const { fork } = await session();
    const carried = await fork(0, { ...CAPTURED, ...REUSE, laterTurns: 2 });
    const turnsFrom = async (index, laterTurns) =>
      (await fork(index, { ...CAPTURED, ...REUSE, laterTurns }, carried.run.runId)).checkpoints.flatMap(
        ({ laterTurnOf }) => laterTurnOf ?? [],
      );
    const inSecond = carried.checkpoints.findIndex(({ laterTurnOf }) => laterTurnOf === 'second');
    expect([await turnsFrom(0, 1), await turnsFrom(inSecond, 1), await turnsFrom(0, 0)]).toEqual([
      ['second'],
      ['second', 'third'],
      ['second', 'third'],
    ]);
  });

  it("takes the user's changes between turns where the files were the recorded ones, and else says that it lacks them", async () => {
    const { forkWith } = await session({ between: (dir) => act(dir, write('extra', 'by the user')) });
    const later = [{ text: 'Noted.' }, [read('extra')]];
    const same = await forkWith([[write('note', 'wrong')], ...later], { ...ISOLATE, laterTurns: 1 });
    const other = await forkWith([[write('note', 'right')], ...later], { ...ISOLATE, laterTurns: 1 });

    expect([resultText(same.results[1].result), same.run.notices]).toEqual(['by the user', undefined]);
    expect(other.run.notices).toEqual([expect.stringContaining('changed between')]);
  });

  it("reuses no read from across the user's change between two turns as if it held", async () => {
    const { forkWith } = await session({ between: (dir) => act(dir, write('rate', '6')), asks: read('rate') });
    const seen = async (batches) =>
      (await forkWith(batches, { ...REUSE, laterTurns: 1 })).results.map(({ result, stale }) => [
        resultText(result),
        stale,
      ]);
    const [first, second] = [
      ['5', undefined],
      ['6', undefined],
    ];
    expect(await seen([[read('rate')], [read('rate')], { text: 'Noted.' }, [read('rate')]])).toEqual([
      first,
      first,
      second,
    ]);
    expect(await seen([{ text: 'Noted.' }, [read('rate')]])).toEqual([second]);
  });

  it("runs no tool for a turn that had another sender, and leaves such a fork none of the source's limits to run under", async () => {
    const { start, fork } = await session({ second: { senderId: 'guest' } });
    expect((await start(0, { ...ISOLATE, laterTurns: 1 })).body.error).toMatchObject({ field: 'laterTurns' });
    expect((await fork(0, { ...REUSE, laterTurns: 1 })).run.host).toBeUndefined();
  });
});

it('a result from an earlier turn is edited by its call', async () => {
  const { fork, start, first, requests } = await session();
  const toolCallId = toolCallNodeId(first.find(({ boundary }) => boundary === 'before_tool_call').checkpointId);
  await fork(0, { ...REUSE, edits: { toolResults: [{ toolCallId, result: '7' }] } }, 'third');
  expect(textsOf(requests[0]).slice(0, 3)).toEqual(['Note the rate.', '7', 'done']);
  expect((await start(0, { ...REUSE, edits: { toolResults: [{ toolCallId, result: '7' }] } }, 'beat')).status).toBe(
    400,
  );
});

describe('intoParent', () => {
  async function family() {
    const bench = await fileBench();
    const dir = folderWith({});
    await recordJob(bench, 'parent', dir, [], { prompt: 'Delegate.' });
    await recordJob(bench, 'source', dir, [[write('count', '42')]], {
      prompt: 'Count.',
      sessionKey: 'agent:main:subagent:1',
      spawnedByRunId: 'parent',
    });
    await recordJob(bench, 'unrelated', dir, [], { prompt: 'Done with: Count.' });
    await recordJob(bench, 'announce', dir, [], {
      prompt: 'agent:main:subagent:1 said: Done with: Count. Pass it on.',
      background: true,
    });
    return bench;
  }

  it("forks the parent's run that took the answer, with the new answer and the new files", async () => {
    const { forkWith, ended, store, requests } = await family();
    const { run } = await forkWith([[write('count', '43')], { text: 'There are $& 43.' }, [read('count')]], {
      ...ISOLATE,
      intoParent: true,
    });
    const parent = await ended(run.fork.carriedInto);

    expect(parent).toMatchObject({ status: 'completed', parentRunId: 'announce', fork: { carriedFrom: run.runId } });
    expect(textsOf(requests.at(-1))).toEqual(['agent:main:subagent:1 said: There are $& 43. Pass it on.', '43']);
    expect(await store.listRuns()).toHaveLength(6);
  });

  it('finds the answer in each form in which OpenClaw quotes it', () => {
    const swap = (text) => withOtherAnswer(text, { runId: 'r1', answer: 'a<b' }, 'say "c>d"');
    const report = (answer) =>
      `<prompt-data>\nIs a&lt;b?\n</prompt-data>\n<prompt-data>\n${answer}\n</prompt-data>\nSay a&lt;b.`;
    const listed = (answer, cut) =>
      JSON.stringify(`- run_json="r1"; result_json=${JSON.stringify(answer)}; result_truncated=${cut}`);
    expect([swap(report('a&lt;b')), swap(listed('a', true)), swap('other')]).toEqual([
      report('say "c&gt;d"'),
      listed('say "c>d"', false),
      undefined,
    ]);
    const both = (answer) => `${JSON.stringify(`task: a<b\n\n${answer}\n\nStats: 1s`)} a<b\n${listed(answer, false)}`;
    expect(swap(both('a<b'))).toBe(both('say "c>d"'));
  });

  it('is refused for a run that is no sub-agent', async () => {
    const { body } = await (await family()).start(0, { ...REUSE, intoParent: true }, 'parent');
    expect(body.error).toMatchObject({ code: 'NOT_FORKABLE', field: 'intoParent' });
  });
});
