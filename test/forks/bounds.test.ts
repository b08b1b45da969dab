import { randomBytes } from 'node:crypto';
import { mkdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { ForkEngine } from '../../plugin/index.ts';
import { ruleFor } from '../../src/fork/policies.ts';
import { textOf } from '../../src/model/message.ts';
import { matchesPattern } from '../../src/model/patterns.ts';
import { CAPTURED, EXECUTE, forkBench, REUSE } from '../support/forks.ts';
import { eventually } from '../support/service.ts';
import { assistantMessage } from '../support/turns.ts';

const PLAN = `query($input: ForkRunInput!) { forkPlan(input: $input) {
  executesTools executableTools unknownTools warnings toolCalls { toolName executes refusal } } }`;
const CANCEL =
  'mutation($runId: ID!) { cancelFork(input: { runId: $runId }) { run { status } userErrors { message } } }';
const firstCall = async ({ store }) => (await store.getCheckpoints('source'))[1].checkpointId;

describe('policies', () => {
  it.each([
    ['tickets__*', 'tickets__close', true],
    ['tickets__*', 'tickets_close', false],
    ['*__close', 'a.b__close', true],
    ['a*b*b', 'ab', false],
    ['a*a', 'a', false],
    ['a.c', 'abc', false],
  ])('the pattern %s fits %s: %s', (pattern, name, fits) => {
    expect(matchesPattern(pattern, name)).toBe(fits);
  });

  it("go by the tool's own entry, then the pattern that says most, and by the safer of two that say as much", () => {
    const toolPolicyMap = {
      '*': 'reuse_result',
      'tickets__*': 're_execute',
      'tickets__del*': 'forbid_replay',
      tickets__delay: 'isolate',
      '*ets__send': 'forbid_replay',
    };
    const names = ['other', 'tickets__open', 'tickets__delete', 'tickets__delay', 'tickets__send'];
    expect(names.map((name) => ruleFor({ toolPolicyMap }, name, {}).policy)).toEqual([
      'reuse_result',
      're_execute',
      'forbid_replay',
      'isolate',
      'forbid_replay',
    ]);
  });

  it.each([
    [{ tool: 'exec' }, 'rules.0.policy'],
    [{ tool: 'exec', policy: 'isolate' }, 'rules.0.args'],
    [{ tool: 'exec', args: {}, policy: 'mock_result' }, 'rules.0.policy'],
  ])('refuse the rule %j', async (rule, field) => {
    expect((await (await forkBench()).start(1, { ...REUSE, rules: [rule] })).body.error.field).toBe(field);
  });
});

describe('the plan', () => {
  it('gives the refusals that the host will give', async () => {
    const bench = await forkBench();
    bench.host.tools.refusals = async ({ calls }) =>
      calls.map(({ name }) => (name === 'read_notes' ? undefined : 'Not that.'));
    const input = {
      checkpointId: await firstCall(bench),
      model: { mode: 'CAPTURED' },
      toolPolicies: [{ tool: '*', policy: 'RE_EXECUTE' }],
    };
    expect((await bench.graphql(PLAN, { input })).forkPlan).toMatchObject({
      executableTools: ['read_notes'],
      warnings: ['Not that.'],
      toolCalls: [{ executes: false, refusal: 'Not that.' }, { executes: true, refusal: null }, { executes: false }],
    });
  });

  it('names every tool that a live model could have run, through onMiss too, and what fits no tool', async () => {
    const bench = await forkBench();
    const toolPolicies = [
      { tool: '*', policy: 'REUSE_RESULT' },
      { tool: 'never_called', policy: 'RE_EXECUTE' },
      { tool: 'save_*', policy: 'REUSE_RESULT', onMiss: 'EXECUTE' },
    ];
    const { forkPlan } = await bench.graphql(PLAN, { input: { checkpointId: await firstCall(bench), toolPolicies } });
    expect(forkPlan).toMatchObject({ executableTools: ['never_called', 'save_*'], unknownTools: ['never_called'] });
  });

  it('warns when an edit makes a miss certain', async () => {
    const bench = await forkBench();
    const { checkpointId } = (await bench.store.getCheckpoints('source'))[2];
    const input = { checkpointId, edits: { toolArgs: [{ toolCallId: 's0c0', args: { query: 'other' } }] } };
    expect((await bench.graphql(PLAN, { input })).forkPlan.warnings).toContainEqual(
      expect.stringContaining('will be a miss'),
    );
  });
});

it("a replayed output is the ReplayProvider's", async () => {
  const bench = await forkBench({ turn: { steps: [{ text: 'Recorded.' }] } });
  bench.plugin._replayProvider.getNextCapturedOutput = () => ({
    content: [{ type: 'text', text: 'Provided.' }],
    finishReason: 'stop',
  });
  const { checkpoints } = await bench.fork(0, CAPTURED);
  expect(textOf(checkpoints.at(-2).output)).toBe('Provided.');
});

it('a fork that a program opened with prepareFork can be cancelled', async () => {
  const bench = await forkBench();
  for (const engine of [bench.plugin._forkEngine, new ForkEngine(bench.store)]) {
    const { runId } = await engine.prepareFork({ sourceRunId: 'source', sourceCheckpointId: await firstCall(bench) });
    expect((await bench.graphql(CANCEL, { runId }, bench.signed)).cancelFork).toEqual({
      run: { status: 'ABORTED' },
      userErrors: [],
    });
  }
});

it('a fork shows what it waits for, and lets go of the host when it ends', async () => {
  const bench = await forkBench();
  const released = [];
  bench.host.tools.release = async (runId) => void released.push(runId);
  bench.host.tools.execute = ({ onWaiting }) => new Promise(() => onWaiting('An approval.'));
  const { runId } = (await bench.start(1, { ...CAPTURED, ...EXECUTE })).body;
  await eventually(async () => expect((await bench.store.getRun(runId)).fork.waitingFor).toBe('An approval.'));
  await bench.graphql(CANCEL, { runId }, bench.signed);
  expect([(await bench.store.getRun(runId)).fork.waitingFor, released]).toEqual([undefined, [runId]]);
});

it('a fork whose steps cannot be stored fails at once, and runs no further tool', async () => {
  let obstacle = '';
  const script = [
    ({ forkRunId }) => {
      obstacle = join(bench.storeDir, forkRunId, 'run.json.tmp');
      mkdirSync(obstacle);
      return assistantMessage({ text: 'Saving.', calls: [{ tool: 'save_report' }] });
    },
  ];
  const bench = await forkBench({ script });
  const { runId } = (await bench.start(1, {})).body;
  const failed = { status: 'failed', error: expect.stringContaining('could not be stored') };
  expect([await bench.ended(runId), bench.executed]).toMatchObject([failed, []]);
  rmSync(obstacle, { recursive: true });
  await eventually(async () => expect((await bench.store.upkeep.status()).backlog).toBe(0));
  expect(await bench.store.getRun(runId)).toMatchObject(failed);
});

it('forks stop at their quota, within a fork too', async () => {
  const steps = [...Array(20).fill({ calls: [{ tool: 'big' }] }), { text: 'Done.' }];
  const bench = await forkBench({ forkQuotaMb: 1, turn: { steps } });
  const config = {
    ...CAPTURED,
    toolPolicyMap: { big: 'mock_result' },
    mockResults: { big: randomBytes(750_000).toString('base64') },
  };
  const { run, results } = await bench.fork(1, config);

  expect(run).toMatchObject({ status: 'failed', error: expect.stringContaining('forkQuotaMb') });
  expect(results.length).toBeLessThan(10);
  expect(await bench.start(1, { ...CAPTURED, ...REUSE })).toMatchObject({
    status: 507,
    body: { error: { code: 'QUOTA_EXCEEDED' } },
  });
  const { recorderStatus } = await bench.graphql('{ recorderStatus { problems } }');
  expect(recorderStatus.problems).toEqual([expect.stringContaining('forkQuotaMb')]);
});
