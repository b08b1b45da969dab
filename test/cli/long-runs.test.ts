import { expect, test } from 'vitest';
import { setUp } from './support.ts';

test('a run with more calls than one answer can list is planned and forked', async () => {
  const { ocdt, record } = await setUp({ empty: true, host: { limits: { queryCost: 30_000 } } });
  const calls = (step) => Array.from({ length: 100 }, (_, at) => ({ tool: 'get_row', args: { row: step * 100 + at } }));
  await record({ runId: 'long', steps: Array.from({ length: 26 }, (_, step) => ({ calls: calls(step) })) });

  const planned = await ocdt('fork', 'long', '--captured', '--dry-run', '--json');
  expect(planned.stderr).toBe('');
  const { toolCalls } = planned.json();
  expect([toolCalls.length, toolCalls.at(-1).toolCall.argsPreview]).toEqual([2600, '{"row":2599}']);
  const { code, stderr } = await ocdt('fork', 'long', '--captured', '--detach');
  expect([code, stderr]).toEqual([0, '']);
});

test('a diff whose steps each have many changes is read in smaller pages', async () => {
  const { ocdt, record } = await setUp({ empty: true });
  const fields = (value) => Object.fromEntries(Array.from({ length: 100 }, (_, at) => [`field${at}`, value]));
  for (const runId of ['first', 'second']) {
    const call = { tool: 'save_row', args: fields(runId), result: JSON.stringify(fields(runId)) };
    await record({ runId, steps: [{ calls: Array(150).fill(call) }] });
  }
  const { steps } = (await ocdt('diff', 'first', 'second', '--json')).json();
  expect(steps.filter(({ type }) => type === 'TOOL')).toHaveLength(150);
});
