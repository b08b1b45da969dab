import { mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { filesReadBy } from '../../src/fork/agent/text-files.ts';
import { describeOpenClawCall } from '../../src/host/openclaw-calls.ts';
import { resultText } from '../../src/model/message.ts';
import { cli } from '../cli/support.ts';
import { REUSE } from '../support/forks.ts';
import { assistantMessage, recordTurn, userMessage } from '../support/turns.ts';
import { exec, fileBench, folderWith, read, recordJob, write } from './file-world.ts';

const SKILL = 'skills/report/SKILL.md';
const TODAY = { edits: { systemPrompt: { source: 'current' } } };
const editing = (...files) => ({ edits: { files } });
const shown = ({ requests }) =>
  requests
    .at(-1)
    .messages.filter(({ role }) => role === 'toolResult')
    .map(resultText);

/** Records a job in a workspace with these files. */
async function benchWith(files, batches) {
  const dir = folderWith({});
  const put = (path, text) => {
    mkdirSync(dirname(join(dir, path)), { recursive: true });
    writeFileSync(join(dir, path), text);
  };
  for (const [path, text] of Object.entries(files)) put(path, text);
  const bench = await fileBench();
  const checkpoints = await recordJob(bench, 'source', dir, batches);
  const last = { index: checkpoints.findLastIndex(({ boundary }) => boundary === 'before_model_call') };
  return { ...bench, dir, put, last };
}

describe.each([
  ['isolated', {}],
  ['reused', REUSE],
])("today's agent, with tools %s,", (_, policy) => {
  it("has today's skill over the task's files as they were, before the fork point and after it", async () => {
    const job = [[read(SKILL)], [read('total.txt')]];
    const bench = await benchWith({ [SKILL]: 'Use thousands.', 'total.txt': 'old' }, job);
    bench.put(SKILL, 'Use euros.');
    bench.put('total.txt', 'finished');

    const early = await bench.forkWith(job, { ...policy, ...TODAY });
    expect([shown(bench), early.run.fork.staleCalls]).toEqual([['Use euros.', 'old'], undefined]);
    await bench.forkWith([], { ...policy, ...TODAY }, bench.last);
    expect(shown(bench)).toEqual(['Use euros.', 'old']);
  });

  it('gets each kind of edit, and leaves the real files alone', async () => {
    const job = [[read('a.txt'), read('b.txt'), read('c.txt')]];
    const bench = await benchWith({ 'a.txt': 'a', 'b.txt': 'b', 'c.txt': 'c' }, job);
    bench.put('c.txt', 'c today');
    const edits = editing(
      { path: './a.txt', text: 'A' },
      { path: join(bench.dir, 'b.txt'), append: 'more' },
      { path: 'c.txt', current: true },
    );
    await bench.forkWith(job, { ...policy, ...edits });
    expect(shown(bench)).toEqual(['A', 'b\nmore\n', 'c today']);
    expect(readFileSync(join(bench.dir, 'a.txt'), 'utf8')).toBe('a');
  });

  it("answers the memory tools from the fork's files", async () => {
    const bench = await benchWith({ 'memory/trip.md': 'The trip is on 3 May.\n' }, []);
    bench.put('memory/trip.md', 'The trip is on 9 May.\n');
    const calls = [
      { tool: 'memory_search', args: { query: 'when is the trip' } },
      { tool: 'memory_get', args: { path: 'memory/trip.md' } },
    ];
    const { results } = await bench.forkWith([calls], policy);
    expect(results.map(({ basis }) => basis)).toEqual(['from_files', 'from_files']);
    expect(shown(bench)).toEqual([expect.stringContaining('3 May'), expect.stringContaining('3 May')]);
    await bench.forkWith([calls], { ...policy, ...TODAY });
    expect(shown(bench)).toEqual([expect.stringContaining('9 May'), expect.stringContaining('9 May')]);
    expect(bench.executed).toEqual([]);
  });
});

it("today's memory lacks what the run itself wrote there, since the fork has yet to write it", async () => {
  const job = [[write('MEMORY.md', 'One.\nLearned.\n')]];
  const bench = await benchWith({ 'MEMORY.md': 'One.\n', [SKILL]: 'Old.' }, job);
  bench.put('MEMORY.md', 'One.\nLearned.\nFixed.\n');
  rmSync(join(bench.dir, SKILL));
  await bench.forkWith([[read('MEMORY.md'), read(SKILL)]], TODAY);
  expect(shown(bench)).toEqual(['One.\nFixed.\n', 'no such file']);
});

it('a skill outside the workspace is taken anew only if it was saved since, whatever limit it was read with', async () => {
  const shared = folderWith({ 'SKILL.md': 'Old.' });
  const path = join(shared, 'SKILL.md');
  const call = { tool: 'read', args: { path, limit: 200 } };
  const bench = await fileBench();
  bench.host.model.describeAgent = async () => ({
    systemPrompt: 'You are an analyst.',
    tools: [],
    skillDirs: [shared],
  });
  recordTurn(bench.hooks, {
    runId: 'source',
    workspaceDir: folderWith({}),
    steps: [{ calls: [{ ...call, result: 'Old.' }] }, { text: 'Read.' }],
  });
  expect((await bench.forkWith([[call]], TODAY)).results).toMatchObject([{ basis: 'reused' }]);

  writeFileSync(path, 'New.');
  expect((await bench.forkWith([[call]], {})).run.notices).toEqual([expect.stringContaining(`${path} as it was`)]);
  expect((await bench.forkWith([[call]], TODAY)).results).toMatchObject([{ basis: 'edited' }]);
  expect(shown(bench)).toEqual(['New.']);
});

it("a script that cannot run in a copy is reused with today's memory in its result, or else is stale", async () => {
  const script = { tool: 'exec', args: { code: 'return memory_search({ query: "trip" })' } };
  const dir = folderWith({ 'MEMORY.md': 'The trip is on 3 May.\nBook early.\n' });
  const bench = await fileBench();
  const { hooks, store } = bench;
  const record = async (runId, result) => {
    hooks.beforeAgentRun({ runId, workspaceDir: dir });
    hooks.llmInput({ runId, model: 'scripted', messages: [userMessage('When?')] });
    await store.current();
    hooks.llmOutput({ runId, output: assistantMessage({ calls: [script] }, 'c') });
    hooks.beforeToolCall({ runId, toolCallId: 'c0', toolName: 'exec', args: script.args, via: 'code_mode' });
    hooks.beforeToolCall({
      runId,
      toolCallId: 'n',
      parentToolCallId: 'c0',
      toolName: 'memory_search',
      args: { query: 'trip' },
    });
    hooks.afterToolCall({ runId, toolCallId: 'n', result });
    hooks.afterToolCall({ runId, toolCallId: 'c0', result });
    hooks.llmInput({ runId });
    hooks.llmOutput({ runId, output: assistantMessage({ text: 'Done.' }) });
    hooks.agentEnd({ runId });
    await store.current();
  };
  await record('whole', JSON.stringify({ snippet: 'The trip is on 3 May.\nBook early.' }));
  await record('digest', 'May 3rd');
  writeFileSync(join(dir, 'MEMORY.md'), 'The trip is on 9 May.\nBook early.\n');

  expect((await bench.forkWith([[script]], TODAY, { runId: 'whole' })).resultOf('exec').basis).toBe('edited');
  expect(shown(bench)).toEqual([expect.stringContaining('9 May')]);
  expect((await bench.forkWith([[script]], TODAY, { runId: 'digest' })).resultOf('exec').basis).toBe('stale');
});

it("a command's recorded output gets the new text, and one that may depend on the change is stale", async () => {
  const job = [[exec('cat notes.txt')], [exec('npm test')]];
  const bench = await benchWith({ 'notes.txt': 'Round down.' }, job);
  const { results } = await bench.forkWith(job, { ...REUSE, ...editing({ path: 'notes.txt', text: 'Round up.' }) });
  expect(shown(bench)[0]).toContain('Round up.');
  expect(results.map(({ stale }) => stale)).toEqual([undefined, 'it was made without the change to notes.txt']);
});

it('a fork that read a file which has changed since says so, but not of what its source wrote', async () => {
  const job = [[read(SKILL), read('data.txt'), read('out.txt')], [write('out.txt', 'done')]];
  const bench = await benchWith({ [SKILL]: 'Old.', 'data.txt': '1', 'out.txt': 'empty' }, job);
  expect((await bench.forkWith(job, {})).run.notices).toBeUndefined();
  bench.put(SKILL, 'New.');
  bench.put('data.txt', '2');
  const [ofSkill, ofData] = [/SKILL.md as it was.*--current-prompt/, /data.txt as it was.*--current-file/].map((text) =>
    expect.stringMatching(text),
  );
  expect((await bench.forkWith(job, {})).run.notices).toEqual([ofSkill, ofData]);
  expect((await bench.forkWith(job, TODAY)).run.notices).toEqual([ofData]);
});

it('a file that a command only appends to does not count as read', () => {
  const call = { command: 'cat a.md >> notes/INDEX.md; echo done>log.txt', reads: { files: [] } };
  expect(filesReadBy(call, '', '/work')).toEqual(['a.md']);
});

describe('the command', () => {
  /** Its model reads the skill and says what stands there. */
  async function benchOfSkill() {
    const bench = await benchWith({ [SKILL]: 'Use thousands.' }, [[read(SKILL)]]);
    bench.host.answer = ({ messages }) =>
      messages.at(-1).role === 'toolResult' ? { text: resultText(messages.at(-1)) } : { calls: [read(SKILL)] };
    const ocdt = (...argv) => cli(argv, { env: { OCDT_STORE_DIR: bench.storeDir } });
    const compare = async (...flags) =>
      (await ocdt('experiment', 'source', '--repeat', '2', '--expect-reply', 'euros', '--json', ...flags)).json();
    return { ...bench, ocdt, compare };
  }
  const passed = ({ variants }) => variants.map((variant) => variant.passed);

  it('tries an edit in a fork, an experiment and a check', async () => {
    const { ocdt, compare, put, dir } = await benchOfSkill();
    put('draft.md', 'Use euros.');
    const edit = ['--edit', `${SKILL}=@${join(dir, 'draft.md')}`];
    expect((await ocdt('fork', 'source', ...edit)).stdout).toContain('Use euros.');
    expect(passed(await compare('--append', `${SKILL}=No, euros.`))).toEqual([0, 2]);
    expect((await ocdt('check', 'source', '--expect-reply', 'euros', ...edit)).code).toBe(0);
    expect(await ocdt('experiment', 'source', '--current-file', 'typo.md')).toMatchObject({
      code: 2,
      stderr: expect.stringContaining('typo.md is no file'),
    });
  });

  it('says when trials read a skill that has been changed, and reads it only once for all that have it', async () => {
    const { compare, put, host } = await benchOfSkill();
    put(SKILL, 'Use euros.');
    expect((await compare()).notices).toEqual([expect.stringMatching(/^2 trials: It read .*SKILL.md as it was/)]);

    const { answer } = host;
    host.answer = (request) => {
      put(SKILL, 'Saved halfway.');
      return answer(request);
    };
    const today = await compare('--current-prompt');
    expect([passed(today), today.notices]).toEqual([[0, 2], []]);
  });
});

it.each([
  [{ path: 'a.txt' }, 'exactly one of'],
  [{ path: '../other.sh', text: 'x' }, 'lies outside the workspace'],
  [{ path: 'dist/out.js', text: 'x' }, 'left out of snapshots (ignored)'],
  [{ path: 'typo.md', current: true }, 'no file, today or'],
  [{ path: 'logo.png', append: 'x' }, 'not UTF-8'],
  [{ path: '.env', current: true }, 'left out of snapshots (credentials)'],
  [{ path: 'skills', text: 'x' }, 'is a folder'],
  [{ path: 'a.txt/b', text: 'x' }, 'lies within a file'],
])('the edit %j is refused', async (edit, message) => {
  const bench = await benchWith(
    { '.gitignore': 'dist', 'dist/out.js': '', 'a.txt': '', 'logo.png': Buffer.from([0xff]), [SKILL]: '' },
    [],
  );
  bench.put('.env', 'KEY=1');
  expect(await bench.start(0, editing(edit))).toMatchObject({
    status: 400,
    body: { error: { message: expect.stringContaining(message) } },
  });
});

it('without the token, a fork neither edits a file nor gets one through a memory tool', async () => {
  const get = { tool: 'memory_get', args: { path: 'memory/a.md' } };
  const bench = await benchWith({ 'memory/a.md': 'A', 'memory/b.md': 'Private.' }, [[get]]);
  const checkpoints = await bench.store.getCheckpoints('source');
  const { checkpointId, toolCallId } = checkpoints.find(({ boundary }) => boundary === 'before_tool_call');
  const fork = (edits) =>
    bench.post('/fork', {
      sourceRunId: 'source',
      sourceCheckpointId: checkpointId,
      modelOverride: { mode: 'captured' },
      edits,
    });
  expect((await fork({ files: [{ path: 'memory/b.md', append: 'x' }] })).status).toBe(401);
  const { body } = await fork({ toolArgs: [{ toolCallId, args: { path: 'memory/b.md' } }] });
  await bench.ended(body.runId);
  expect(JSON.stringify(await bench.store.getCheckpoints(body.runId))).not.toContain('Private.');
});

it('a memory search keeps what the host found by meaning, with the text that stands there now', async () => {
  const filesOf = (texts) => ({ text: async (path) => texts[path], under: async () => Object.keys(texts) });
  const then = { 'memory/a.md': 'Dentist: 3 May.', 'memory/b.md': 'Flights are booked.' };
  const now = { ...then, 'memory/a.md': 'Dentist: 9 May.', 'memory/c.md': 'No appointment on Fridays.' };
  const hit = { path: 'memory/a.md', startLine: 1, endLine: 1, score: 0.8, snippet: then['memory/a.md'] };
  const recorded = { result: JSON.stringify({ results: [hit], provider: 'openai' }), files: filesOf(then) };
  const { resultFrom } = describeOpenClawCall('memory_search', { query: 'next appointment' }, undefined);

  expect(await resultFrom(filesOf(then), recorded)).toBe(recorded.result);
  expect(JSON.parse(await resultFrom(filesOf(now), recorded))).toMatchObject({
    provider: 'openai',
    results: [{ snippet: 'Dentist: 9 May.' }, { snippet: 'No appointment on Fridays.' }],
  });
});
