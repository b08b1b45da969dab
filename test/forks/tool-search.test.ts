import { expect, it } from 'vitest';
import { resultText } from '../../src/model/message.ts';
import { forkBench } from '../support/forks.ts';
import { folderWith } from './file-world.ts';

const search = (query) => ({ calls: [{ tool: 'tool_search', args: { query } }] });
const listing = (description) =>
  JSON.stringify([
    { name: 'other', description: 'Other.' },
    { name: 'remind', description },
  ]);

/** Records a search that finds one description, and forks with a model that searches in other words and finds another. */
async function searchedAgain(recorded, today, config = {}) {
  const { hooks, store, host, fork } = await forkBench({ record: () => {} });
  const asking = (query) => (request) => (request.messages.at(-1).role === 'user' ? search(query) : { text: 'Done.' });
  Object.assign(host, { answer: asking('reminders'), act: () => ({ result: listing(recorded) }) });
  await host.turn({ hooks, store }, { runId: 'source', prompt: 'Remind me.', workspaceDir: folderWith({ notes: '' }) });
  Object.assign(host, { answer: asking('set an alarm'), act: () => ({ result: listing(today) }) });
  const { results } = await fork(0, { modelOverride: { mode: 'live' }, ...config });
  return { basis: results[0].basis, text: resultText(results[0].result), executed: host.executed };
}

it('a new search for a tool is answered with no look-up allowed, and shows the recorded descriptions', async () => {
  expect(await searchedAgain('In hours.', 'In minutes.')).toMatchObject({
    basis: 'looked_up',
    text: listing('In hours.'),
  });
});

it("today's agent finds today's descriptions", async () => {
  const { text } = await searchedAgain('In hours.', 'In minutes.', { edits: { systemPrompt: { source: 'current' } } });
  expect(text).toBe(listing('In minutes.'));
});

it('a description that was only cut short in the recording stays whole', async () => {
  expect((await searchedAgain('Sets a...', 'Sets a\nreminder.')).text).toBe(listing('Sets a\nreminder.'));
});

it.each([{ lookups: [] }, { onMiss: 'error' }, { toolPolicyMap: { '*': 'reuse_result' } }])(
  'with %j the host is not asked',
  async (config) => {
    expect(await searchedAgain('Old.', 'New.', config)).toMatchObject({ basis: 'missed', executed: [] });
  },
);

it("with Tool Search off, a fork says that it has today's descriptions of MCP tools", async () => {
  const noticesAfter = async (details) => {
    const result = {
      role: 'toolResult',
      toolName: 'office__remind',
      content: [{ type: 'text', text: 'Set.' }],
      details,
    };
    const steps = [{ calls: [{ tool: 'office__remind', args: {}, result }] }, { text: 'Done.' }];
    const { fork } = await forkBench({ turn: { steps } });
    return (await fork(1, { modelOverride: { mode: 'live' } })).run.notices;
  };
  expect(await noticesAfter({ mcpServer: 'office' })).toEqual([
    expect.stringContaining("today's description of office__remind"),
  ]);
  expect(await noticesAfter({})).toBeUndefined();
});
