import { describe, expect, it } from 'vitest';
import { UserError } from '../../src/model/errors.ts';
import { resultText } from '../../src/model/message.ts';
import { cli } from '../cli/support.ts';
import { CAPTURED, forkBench } from '../support/forks.ts';
import { act, fileBench, filesIn, folderWith, read, recordJob, write } from './file-world.ts';

const BOOK = { tool: 'book_event', args: { day: 'Monday' } };
const FORK = 'mutation($input: ForkRunInput!) { forkRun(input: $input) { run { id } userErrors { message } } }';
const PLAN = 'query($input: ForkRunInput!) { forkPlan(input: $input) { defaultPolicy executesTools } }';

async function recorded() {
  const bench = await fileBench();
  const dir = folderWith({ 'plan.md': 'old' });
  const [{ checkpointId }] = await recordJob(bench, 'source', dir, [
    [read('plan.md')],
    [BOOK],
    [write('plan.md', 'a')],
  ]);
  act(dir, write('plan.md', "the user's later edit"));
  const planned = async (headers) => (await bench.graphql(PLAN, { input: { checkpointId } }, headers)).forkPlan;
  return { ...bench, dir, checkpointId, planned };
}

describe('a tool with no policy', () => {
  const frontEnds = {
    REST: async ({ start }) => (await start(0, { mockResults: { read: 'mocked' } })).body.runId,
    async GraphQL({ graphql, checkpointId, signed }) {
      const toolPolicies = [{ tool: 'read', policy: 'MOCK_RESULT', result: 'mocked' }];
      return (await graphql(FORK, { input: { checkpointId, toolPolicies } }, signed)).forkRun.run.id;
    },
    async command({ storeDir }) {
      const argv = ['fork', 'source', '--mock', 'read=mocked', '--json'];
      return (await cli(argv, { env: { OCDT_STORE_DIR: storeDir } })).json().run.id;
    },
  };

  it.each(Object.keys(frontEnds))('is isolated or reused, and never really runs: %s', async (name) => {
    const bench = await recorded();
    bench.script.push({ calls: [read('plan.md')] }, { calls: [BOOK] }, { calls: [write('plan.md', 'b')] });
    const run = await bench.ended(await frontEnds[name](bench));
    const results = (await bench.store.getCheckpoints(run.runId)).filter(({ result }) => result);

    expect(results.map(({ result }) => resultText(result))).toEqual(['mocked', 'real book_event', 'done']);
    expect(bench.executed).toMatchObject([{ toolName: 'write', args: { content: 'b' }, isolated: true }]);
    expect(filesIn(bench.dir)).toEqual({ 'plan.md': "the user's later edit" });
    expect(run.fork.config.toolPolicyMap).toEqual({ '*': 'isolate', read: 'mock_result' });
  });

  it('is reused for a caller with no token', async () => {
    const { post, checkpointId, ended, executed, planned, signed } = await recorded();
    const { status, body } = await post('/fork', {
      sourceRunId: 'source',
      sourceCheckpointId: checkpointId,
      ...CAPTURED,
    });
    expect([status, (await ended(body.runId)).fork.config.toolPolicyMap]).toEqual([201, { '*': 'reuse_result' }]);
    expect(executed).toEqual([]);
    expect(await planned({})).toEqual({ defaultPolicy: 'REUSE_RESULT', executesTools: false });
    expect(await planned(signed)).toEqual({ defaultPolicy: 'ISOLATE', executesTools: false });
  });

  it.each([
    ['cannot isolate files', { isolation: async () => ({ files: 'The run was sandboxed' }) }],
    ['runs no tool for this source', { check: () => Promise.reject(new UserError('UNSUPPORTED', 'No.')) }],
  ])('is reused where the host %s', async (_, port) => {
    const { host, fork, executed } = await recorded();
    Object.assign(host.tools, port);
    expect((await fork(0)).run.fork.config.toolPolicyMap).toEqual({ '*': 'reuse_result' });
    expect(executed).toEqual([]);
  });

  it('is reused where no files were recorded', async () => {
    const { fork, executed } = await forkBench();
    const { diff } = await fork(0, CAPTURED);
    expect([diff.identical, executed]).toEqual([true, []]);
  });
});
