import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { resultText } from '../../src/model/message.ts';
import { act, exec, fileBench, folderWith, read, recordJob, write } from './file-world.ts';

const CHANGES = `query($id: ID!) { run(id: $id) {
  toolCalls { nodes { fileChanges { nodes { path kind } } } }
  diffFromParent { fileChanges { nodes { path kind } } } } }`;

async function recorded(batches, files = {}) {
  const bench = await fileBench();
  const dir = folderWith({ notes: 'then', ...files });
  await recordJob(bench, 'source', dir, batches);
  act(dir, write('notes', "the user's later work"));
  await sleep(30);
  const changesOf = async ({ run }) => {
    const { toolCalls, diffFromParent } = (await bench.graphql(CHANGES, { id: run.runId }, bench.signed)).run;
    const named = ({ fileChanges }) => fileChanges.nodes.map(({ path, kind }) => `${kind} ${path}`);
    return { calls: toolCalls.nodes.map(named), diff: named(diffFromParent) };
  };
  return { ...bench, dir, changesOf };
}

const executing = (tool) => ({ toolPolicyMap: { '*': 'isolate', [tool]: 're_execute' } });

test.each([
  ['write', write('report', 'same'), 'report'],
  ['exec', exec('npm test -- --update'), 'expected'],
])('an isolated fork shows what a real %s wrote, though the workspace had it already', async (tool, call, path) => {
  const { forkWith, changesOf } = await recorded([[call]]);
  expect(await changesOf(await forkWith([[call]], executing(tool)))).toEqual({ calls: [[`ADDED ${path}`]], diff: [] });
});

test("its isolated calls then see the real change, and none of the user's later work", async () => {
  const { forkWith, changesOf } = await recorded([[write('report', 'old')]]);
  const fork = await forkWith([[write('report', 'new')], [exec('npm test')]], executing('write'));
  expect(resultText(fork.results[1].result)).toBe('{"notes":"then","report":"new"}');
  expect((await changesOf(fork)).diff).toEqual(['MODIFIED report']);
});

test('it shows what a real command deleted', async () => {
  const { forkWith, changesOf, host, dir } = await recorded([[read('notes')]], { junk: '' });
  host.act = () => ({ result: String(rmSync(join(dir, 'junk'))) });
  expect((await changesOf(await forkWith([[exec('rm junk')]], executing('exec')))).calls).toEqual([['DELETED junk']]);
});

test('a reused call that wrote to an ignored file is run in the copy before one that may read it', async () => {
  const steps = [[write('built', 'by the agent')], [write('recorded', 'x')]];
  const { forkWith, dir, executed } = await recorded(steps, { '.gitignore': 'built' });
  act(dir, write('built', 'today'));
  const isolate = { toolPolicyMap: { '*': 'isolate' } };
  await forkWith(steps, isolate);
  expect(executed).toEqual([]);

  const fork = await forkWith([...steps, [read('built')]], isolate);
  expect(resultText(fork.results[2].result)).toBe('by the agent');
  expect(executed.map(({ toolName, args }) => `${toolName} ${args.path}`)).toEqual(['write built', 'read built']);
});
