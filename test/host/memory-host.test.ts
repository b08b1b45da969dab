import { describe, expect, it } from 'vitest';
import { describeOpenClawCall } from '../../src/host/openclaw-calls.ts';
import { resultText, textOf } from '../../src/model/message.ts';
import { folderWith } from '../forks/file-world.ts';
import { forkBench } from '../support/forks.ts';
import { hostConformance } from './conformance.ts';
import { act, filesIn } from './memory-host.ts';

const FAILING = 'Fail.';
const doing = (...calls) => JSON.stringify(calls);

/** Makes the calls that the last prompt lists. */
function obey({ messages }) {
  const promptAt = messages.findLastIndex(({ role }) => role === 'user');
  const prompt = textOf(messages[promptAt]);
  if (prompt === FAILING) return { error: '400 The scripted model refuses this.' };
  const next = JSON.parse(prompt)[messages.slice(promptAt).filter(({ role }) => role === 'assistant').length];
  return next ? { calls: [{ tool: next.name, args: next.args }] } : { text: 'Did it.' };
}

async function open({ describeCall = describeOpenClawCall, toolNames = 'read write edit exec save_report' } = {}) {
  const bench = await forkBench({ record: () => {}, describeCall });
  const { host, store } = bench;
  const workspaceDir = folderWith({});
  const tools = toolNames.split(' ').map((name) => ({ name }));
  host.answer = obey;
  return {
    host,
    workspaceDir,
    describeCall,
    doing,
    failing: FAILING,
    effects: () => host.executed.filter(({ toolName }) => toolName === 'save_report').length,
    async record(prompt) {
      const run = await host.turn(bench, { runId: 'source', prompt, tools, workspaceDir });
      return { run, start: (await store.getCheckpoints('source'))[0], requests: host.requests.splice(0) };
    },
    fork: async ({ index }, config) => ({ ...(await bench.fork(index, config)), requests: host.requests.splice(0) }),
  };
}

describe('the host in memory', () => hostConformance(() => open()));

it("a fork goes by what the host says of a tool, and not by the tool's name", async () => {
  const names = { Put: 'write', Show: 'read' };
  const describeCall = (name, args, dir) => ({ ...describeOpenClawCall(names[name], args, dir), toolName: name });
  const { host, record, fork, workspaceDir } = await open({ describeCall, toolNames: 'Put Show' });
  host.act = (dir, { tool, args }, root) => act(dir, { tool: names[tool], args }, root);
  const { start } = await record(doing());
  const calls = [
    { name: 'Put', args: { path: 'a', content: 'mine' } },
    { name: 'Show', args: { path: 'a' } },
  ];
  const { results } = await fork(start, { toolPolicyMap: { '*': 'isolate' }, edits: { userMessage: doing(...calls) } });
  expect([resultText(results[1].result), filesIn(workspaceDir)]).toEqual(['mine', {}]);
});
