import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, expect, test } from 'vitest';
import { newSessionKey } from '../../../demo/harness/turns.ts';
import { resultText } from '../../../src/model/message.ts';

export const essentials = ({ run, results }) => ({
  status: run.status,
  modelCalls: run.totals.modelCalls,
  usage: run.totals.usage,
  calls: results.map(({ toolName, args, result, isError }) => ({
    toolName,
    args,
    isError,
    result: resultText(result),
  })),
});

export const forget = (rig, { runId }) =>
  rig.client.graphql('mutation ($runId: ID!) { deleteRun(input: { runId: $runId }) { userErrors { code } } }', {
    runId,
  });

export function bundleImport(rig) {
  const recorded = [];
  const imported = [];

  beforeAll(async () => {
    const sessionKey = newSessionKey();
    for (const prompt of ['Write the #report', 'Try #broken-tools', 'Please #refuse']) {
      recorded.push(await rig.record(prompt, { sessionKey }));
    }
    const { dir } = rig.gateway;
    await rig.gateway.openclaw('sessions', 'export-trajectory', '--session-key', sessionKey, '--workspace', dir);
    const exports = join(dir, '.openclaw', 'trajectory-exports');
    const events = readFileSync(join(exports, readdirSync(exports)[0], 'events.jsonl'), 'utf8');
    expect(await rig.client.request('/import', events)).toMatchObject({ imported: 0 });
    for (const { run } of recorded) await forget(rig, run);
    for (const id of (await rig.client.request('/import', events)).runIds) {
      imported.push(await rig.read(await rig.client.request(`/runs/${id}`)));
    }
  });

  test('imports with the calls, results, tokens and status of the live recording', () => {
    expect(recorded.map(({ run }) => run.status)).toEqual(['completed', 'completed', 'failed']);
    expect(imported.map(essentials)).toEqual(recorded.map(essentials));
  });

  test('forks live with the prompt, tools and model of a local agent', async () => {
    const fork = await rig.fork(imported[0].start, {
      agentId: 'main',
      toolPolicyMap: { '*': 're_execute', save_report: 'forbid_replay' },
    });
    expect(fork.run).toMatchObject({ status: 'completed', reply: { preview: 'Revenue was 0.' } });
    expect(fork.requests[0].toolNames).toContain('tool_call');
    expect(fork.marks.map(({ tool }) => tool)).toEqual(['execute_sql', 'execute_sql']);
  });
}
