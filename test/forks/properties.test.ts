import * as fc from 'fast-check';
import { expect, it } from 'vitest';
import { resultText } from '../../src/model/message.ts';
import { whyNotForkable } from '../../src/model/steps.ts';
import { act, edit, exec, fileBench, folderWith, read, recordJob, write } from './file-world.ts';

const FILES = { a: 'x', b: 'y' };
const path = fc.constantFrom('a', './a', 'b', 'c');
const letter = fc.constantFrom('x', 'y', 'z');
const call = fc.oneof(
  path.map(read),
  path.map(read),
  fc.tuple(path, letter).map((args) => write(...args)),
  fc.tuple(path, letter, letter).map((args) => edit(...args)),
  fc.constantFrom('npm test', 'npm test', './bump a').map(exec),
);
const batchesOf = (most) => fc.array(fc.array(call, { minLength: 1, maxLength: most }), { minLength: 1, maxLength: 5 });
/** A model that mostly does as it did before: it takes the recorded batches in some order, with a few of its own. */
const jobs = (most) =>
  batchesOf(most).chain((source) =>
    fc.tuple(
      fc.constant(source),
      fc.array(
        fc.oneof(
          { weight: 3, arbitrary: fc.constantFrom(...source) },
          { weight: 1, arbitrary: call.map((one) => [one]) },
        ),
        { minLength: 1, maxLength: 6 },
      ),
    ),
  );

async function check(arbitrary, numRuns, test) {
  const bench = await fileBench();
  let n = 0;
  const property = fc.asyncProperty(arbitrary, async ([[source, batches], ...rest]) => {
    n += 1;
    const runId = `r${n}`;
    const checkpoints = await recordJob(bench, runId, folderWith(FILES), source, { sessionKey: runId });
    await test({ bench, runId, checkpoints, batches }, ...rest);
  });
  await fc.assert(property, { seed: 12, numRuns, endOnFailure: true });
}

it('under isolate, every result is what the tool would really have answered', { timeout: 180_000 }, async () => {
  const origins = new Set();
  await check(fc.tuple(jobs(2)), 40, async ({ bench, runId, batches }) => {
    const { results } = await bench.forkWith(batches, { toolPolicyMap: { '*': 'isolate' } }, { runId });
    const truth = folderWith(FILES);
    expect(results.map(({ result, stale }) => [resultText(result), stale])).toEqual(
      batches.flat().map((each) => [act(truth, each).result, undefined]),
    );
    for (const { origin } of results) origins.add(origin);
  });
  expect([...origins].sort()).toEqual(['LIVE', 'REPLAYED']);
});

it('under reuse, every result before the first stale or missed one is true', { timeout: 180_000 }, async () => {
  let checked = 0;
  await check(fc.tuple(jobs(1)), 60, async ({ bench, runId, batches }) => {
    const { results } = await bench.forkWith(batches, { toolPolicyMap: { '*': 'reuse_result' } }, { runId });
    const truth = folderWith(FILES);
    for (const [at, [each]] of batches.entries()) {
      if (results[at].stale || results[at].miss) break;
      expect(resultText(results[at].result), `call ${at}`).toBe(act(truth, each).result);
      checked += 1;
    }
  });
  expect(checked).toBeGreaterThan(60);
});

const policy = fc.constantFrom('REUSE_RESULT', 'REUSE_RESULT', 'RE_EXECUTE', 'FORBID_REPLAY', 'MOCK_RESULT', 'ISOLATE');
const inputs = fc.record({
  mode: fc.constantFrom('CAPTURED', 'CAPTURED', 'AUTO', 'LIVE'),
  policies: fc.record({ '*': policy, read: policy, 'e*': policy }, { requiredKeys: ['*'] }),
  onMiss: fc.constantFrom('ERROR', 'STOP', 'EXECUTE'),
  maxSteps: fc.constantFrom(undefined, undefined, 2),
  editsArgs: fc.boolean(),
  cut: fc.nat(30),
});
const PLAN = `query($input: ForkRunInput!) { forkPlan(input: $input) { needsToken callsModel isolatesTools executableTools
  toolCalls { toolName basis executes isolated misses certain } userErrors { message } } }`;
const FORK = 'mutation($input: ForkRunInput!) { forkRun(input: $input) { run { id } userErrors { message } } }';

it('a fork does what its plan is sure of, and has no effect that the plan leaves out', {
  timeout: 180_000,
}, async () => {
  await check(fc.tuple(jobs(2), inputs), 80, async ({ bench, checkpoints, batches }, asked) => {
    const cuts = checkpoints.filter(({ index }) => !whyNotForkable(checkpoints, index));
    const cut = cuts[asked.cut % cuts.length];
    const toolArgs = [{ toolCallId: cut.toolCallId, args: { ...cut.args, path: 'other' } }];
    const input = {
      checkpointId: cut.checkpointId,
      model: { mode: asked.mode },
      toolPolicies: Object.entries(asked.policies).map(([tool, policy]) => ({
        tool,
        policy,
        ...(policy === 'MOCK_RESULT' && { result: 'mocked' }),
      })),
      onMiss: asked.onMiss,
      maxSteps: asked.maxSteps,
      edits: asked.editsArgs && cut.boundary === 'before_tool_call' ? { toolArgs } : undefined,
    };
    const { forkPlan: plan } = await bench.graphql(PLAN, { input });
    expect(plan.userErrors).toEqual([]);
    bench.script.splice(0, Number.POSITIVE_INFINITY, ...batches.map((calls) => ({ calls })));
    bench.requests.length = bench.executed.length = 0;
    const { forkRun } = await bench.graphql(FORK, { input }, plan.needsToken ? bench.signed : {});
    const run = await bench.ended(forkRun.run.id);

    expect(run.fork.endReason, run.error).not.toBe('error');
    if (!plan.callsModel) expect(bench.requests).toEqual([]);
    for (const { toolName: tool, isolated } of bench.executed) {
      const named = plan.executableTools.some(
        (name) => name === '*' || name === tool || (name === 'e*' && tool[0] === 'e'),
      );
      expect(isolated ? plan.isolatesTools : named, tool).toBe(true);
    }
    const results = (await bench.store.getCheckpoints(run.runId)).filter(
      ({ boundary, index }) => boundary === 'after_tool_call' && index > cut.index,
    );
    const done = results.map(({ toolName, basis, origin, isolated = false, miss }) => ({
      toolName,
      basis: basis.toUpperCase(),
      executes: origin === 'LIVE',
      isolated,
      misses: miss !== undefined,
      certain: true,
    }));
    for (const [at, row] of plan.toolCalls.entries()) if (row.certain) expect(done[at], `call ${at}`).toEqual(row);
    if (!plan.callsModel) expect(done).toHaveLength(plan.toolCalls.length);
  });
});
