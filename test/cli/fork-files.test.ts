import { expect, test } from 'vitest';
import { toolCallNodeId } from '../../src/model/ids.ts';
import { textOf } from '../../src/model/message.ts';
import { fileBench, filesIn, folderWith, read, recordJob, write } from '../forks/file-world.ts';
import { cli, scratchFile } from './support.ts';

async function twoTurns() {
  const bench = await fileBench();
  const dir = folderWith({ rate: '5' });
  const first = await recordJob(bench, 'source', dir, [[read('rate')], [write('note', 'wrong')]]);
  const { messages } = await bench.store.getContext(first.at(-1).checkpointId);
  await recordJob(bench, 'second', dir, [[read('note')]], { prompt: 'What did you note?', history: messages });
  const ocdt = (...argv) => cli(argv, { env: { OCDT_STORE_DIR: bench.storeDir } });
  return { ...bench, dir, first, ocdt };
}

test.each([[['--isolate']], [['--isolate-tools', 'read,write']]])(
  'a fork with %j goes on through a later turn in its own files',
  async (isolating) => {
    const { ocdt, script, requests, executed, dir } = await twoTurns();
    script.push({ calls: [write('note', 'right')] }, { text: 'Noted.' }, { calls: [read('note')] }, { text: 'Yes.' });
    const { code, stdout } = await ocdt('fork', 'source', ...isolating, '--later-turns', '1');
    expect([code, stdout]).toEqual([0, expect.stringContaining('later turn: What did you note?')]);
    expect(requests.at(-1).messages.map(textOf).slice(-3)).toEqual(['What did you note?', '', 'right']);
    expect([executed.map(({ isolated }) => isolated), filesIn(dir).note]).toEqual([[true, true], 'wrong']);
  },
);

test("--set-result takes the id of an earlier turn's call", async () => {
  const { ocdt, first, requests } = await twoTurns();
  const id = toolCallNodeId(first.find(({ boundary }) => boundary === 'before_tool_call').checkpointId);
  expect(await ocdt('fork', 'second', '--set-result', `${id}=7`)).toMatchObject({ code: 0 });
  expect(requests[0].messages.map(textOf).slice(0, 3)).toEqual(['Work.', '', '7']);
});

test("--into-parent follows the fork of the parent's run too", async () => {
  const bench = await fileBench();
  const dir = folderWith({});
  const sessionKey = 'agent:main:subagent:1';
  await recordJob(bench, 'parent', dir, [], { prompt: 'Delegate.' });
  await recordJob(bench, 'source', dir, [], { prompt: 'Count.', sessionKey, spawnedByRunId: 'parent' });
  await recordJob(bench, 'announce', dir, [], { prompt: `${sessionKey} said: Done with: Count.`, background: true });
  bench.script.push({ text: 'There are 43.' }, { text: 'My helper counted 43.' });
  const { code, stdout } = await cli(['fork', 'source', '--into-parent'], { env: { OCDT_STORE_DIR: bench.storeDir } });
  expect([code, stdout]).toEqual([0, expect.stringMatching(/There are 43\..*My helper counted 43\./s)]);
});

test('an imported fork is no turn of its session', async () => {
  const { ocdt } = await twoTurns();
  await ocdt('fork', 'source', '--captured');
  await ocdt('import', scratchFile('tree.jsonl', (await ocdt('export', 'source', '--tree', '-o', '-')).stdout));
  expect((await ocdt('runs', '--mode', 'import', '--json')).json()).toHaveLength(2);
  expect((await ocdt('sessions', '--mode', 'import', '--json')).json()).toMatchObject([{ turns: { totalCount: 1 } }]);
});
