import { expect, test } from 'vitest';
import { forkBench } from '../support/forks.ts';

async function planOf(index, input) {
  const { store, graphql, signed } = await forkBench();
  const { checkpointId } = (await store.getCheckpoints('source'))[index];
  const query = 'query ($input: ForkRunInput!) { forkPlan(input: $input) { executableTools exemptTools warnings } }';
  return (await graphql(query, { input: { checkpointId, ...input } }, signed)).forkPlan;
}

test('a miss of a tool that cannot be isolated gets no advice to isolate it', async () => {
  const { warnings } = await planOf(3, {
    model: { mode: 'CAPTURED' },
    toolPolicies: [{ tool: '*', policy: 'REUSE_RESULT' }],
    edits: { toolArgs: [{ toolCallId: 's0c0', args: { query: 'select 2' } }] },
  });
  expect(warnings[0]).toMatch(/"execute_sql" will be a miss.*\. Mock or execute it\.$/);
});

test.each([
  ['ERROR', ['save_report', 'read_notes']],
  ['EXECUTE', ['save_report']],
])('a fork that executes any tool names those that it does not, where a miss gets %s', async (onMiss, exemptTools) => {
  const toolPolicies = [
    { tool: '*', policy: 'RE_EXECUTE' },
    { tool: 'save_report', policy: 'FORBID_REPLAY' },
    { tool: 'read_notes', policy: 'REUSE_RESULT' },
  ];
  expect(await planOf(1, { toolPolicies, onMiss })).toMatchObject({
    executableTools: expect.arrayContaining(['*']),
    exemptTools,
  });
});
