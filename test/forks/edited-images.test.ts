import { expect, test } from 'vitest';
import { forkBench } from '../support/forks.ts';

const image = { type: 'image', data: 'aGk=', mimeType: 'image/png' };
const text = (words) => ({ type: 'text', text: words });

test.each([
  ['as text keeps its image', 'A cat', [text('A cat'), image]],
  ['as blocks has only those', { content: [text('A cat')] }, [text('A cat')]],
])('a result that is edited %s', async (_, result, content) => {
  const steps = [
    { calls: [{ tool: 'look', args: {}, result: { content: [text('A dog'), image] } }] },
    { text: 'Seen.' },
  ];
  const { store, fork, requests } = await forkBench({ turn: { steps } });
  const { index, toolCallId } = (await store.getCheckpoints('source')).find((each) => each.result);
  await fork(index, { edits: { toolResults: [{ toolCallId, result }] } });
  expect(requests[0].messages.at(-1).content).toEqual(content);
});
