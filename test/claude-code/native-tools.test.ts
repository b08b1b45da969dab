import { cpSync, readdirSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test, vi } from 'vitest';
import { CAN_RUN_RUNTIMES } from '../../demo/harness/runtime-setup.ts';
import { NativeTools } from '../../plugin/openclaw/tools/claude-code/native-tools.ts';
import { blockFromClaude } from '../../src/model/claude-code.ts';
import { blocksOf, resultMessage, textOf } from '../../src/model/message.ts';
import { viewOf } from '../../src/workspace/confinement/view.ts';
import { locationOf } from '../../src/workspace/copies/private-copy.ts';
import { copyOf } from '../confinement/support.ts';
import { openWorkspaces, writeFiles } from '../workspace/support.ts';
import { PATH, realProgram } from './support.ts';

const PIXEL = 'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==';
const FILES = {
  'a.txt': 'one\ntwo\n',
  'twice.txt': 'x\nx\ny',
  'unread.txt': 'c\n',
  'also-unread.txt': 'd\n',
  empty: '',
  'windows.txt': '\uFEFFa\r\nb\r\n',
  'quotes.txt': 'say “hi”\n',
  'big.txt': 'hello world\n'.repeat(30_000),
  'data.bin': '\0\0a',
  'dot.png': Buffer.from(PIXEL, 'base64'),
  'notes/day.md': 'three words\nThree\nfour\n',
  'skills/pay/SKILL.md': '---\nname: pay\ndescription: Pays\n---\n\n# Paying\nAsk first.\n',
  'skills/book/SKILL.md': '---\nname: book\ndescription: Books\n---\nBe early.\n',
};

/** Makes the calls of each kind, with whole paths as the program asks for. */
function callsIn(workspace) {
  const file = (name) => (path, args) => ({ name, args: { file_path: join(workspace, path), ...args } });
  return {
    read: file('Read'),
    write: (path, content) => file('Write')(path, { content }),
    edit: (path, old_string, new_string, more) => file('Edit')(path, { old_string, new_string, ...more }),
    bash: (command, more) => ({ name: 'Bash', args: { command, ...more } }),
    call: (name, args) => ({ name, args }),
  };
}

const SCENARIOS = {
  'Read, Write, Edit and Skill': ({ read, write, edit, call }) => [
    ...['a.txt', 'twice.txt', 'empty', 'windows.txt', 'big.txt', 'nothing', 'a.md', 'notes', 'data.bin', 'dot.png'].map(
      (path) => read(path),
    ),
    read('a.txt', { offset: 2, limit: 1 }),
    read('a.txt', { offset: 9 }),
    read('big.txt', { offset: 5, limit: 2 }),
    call('Read', {}),
    write('new/deep.txt', 'n\n'),
    write('a.txt', 'uno\ntwo\n'),
    write('unread.txt', 'z'),
    write('notes', 'z'),
    call('Write', { file_path: 'relative.txt', content: 'z' }),
    edit('also-unread.txt', 'd', '$& e'),
    edit('a.txt', 'uno', '1'),
    edit('a.txt', 'absent', '1'),
    edit('a.txt', '1', '1'),
    edit('a.txt', '', 'b'),
    edit('a.txt', 'two', ''),
    edit('twice.txt', 'x', 'z'),
    edit('twice.txt', 'x', 'z', { replace_all: true }),
    edit('nothing', 'a', 'b'),
    edit('made.txt', '', 'b'),
    edit('windows.txt', 'a\nb', 'c\nd'),
    read('quotes.txt'),
    edit('quotes.txt', '"hi"', '"ho"'),
    call('Skill', { skill: 'openclaw-skills:pay' }),
    call('Skill', { skill: 'book', args: 'a table' }),
    call('Skill', { skill: 'nothing' }),
  ],
  'Bash, Glob and Grep': ({ bash, call }) => [
    bash('mkdir made && echo "it\'s" > made/by-shell'),
    bash('echo; echo "  a  "; echo e >&2; echo b; echo'),
    bash('echo out; echo error >&2; exit 3'),
    bash('false'),
    bash('echo a | grep b'),
    bash('diff a.txt twice.txt'),
    bash('no-such-program'),
    bash('cat <<END\nsome text\nEND'),
    bash('cd notes'),
    bash('pwd'),
    call('Read', { file_path: 'day.md' }),
    bash('cd /usr; echo x'),
    bash('pwd'),
    bash('seq 1 20000'),
    bash('seq 1 5000; exit 1'),
    bash('echo x', { run_in_background: true }),
    ...[{ pattern: 'd*.md' }, { pattern: '*.nothing' }, { pattern: '*', path: 'notes' }].map((args) =>
      call('Glob', args),
    ),
    ...[
      { pattern: 'three' },
      { pattern: 'absent' },
      { pattern: 'three', output_mode: 'content', '-i': true },
      { pattern: 'three', output_mode: 'count' },
      { pattern: 'absent', output_mode: 'content' },
      { pattern: 'Three', path: 'notes/day.md', output_mode: 'content', '-A': 1 },
      { pattern: 'hello', glob: '*.txt', output_mode: 'content', head_limit: 2 },
      { pattern: 'three', path: 'nowhere' },
    ].map((args) => call('Grep', args)),
  ],
};

/** Each call in a batch of its own, so that all that lasts has to come from the conversation. */
async function answered(copy, calls, conversation = []) {
  const view = await viewOf(locationOf(copy));
  const setting = {
    view,
    root: copy.workspaceDir,
    conversation,
    skills: new Map(),
    signal: new AbortController().signal,
  };
  const outcomes = [];
  for (const { name, args } of calls) {
    const call = { id: `call-${conversation.length}`, name, arguments: args };
    conversation.push({ role: 'assistant', content: [{ type: 'toolCall', ...call }] });
    outcomes.push(await new NativeTools(setting).run(call));
    conversation.push(outcomes.at(-1).result);
  }
  return outcomes;
}

const shown = ({ name }, blocks, isError) => ({
  name,
  isError,
  text: textOf(blocks).replace(/(?<=saved to: ).*|(?<=for this skill: ).*(?=\/skills\/)/, ''),
  images: blocks.filter(({ type }) => type === 'image'),
});

const textsIn = (folder) =>
  readdirSync(folder, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map(({ parentPath, name }) => [
      join(parentPath, name).slice(folder.length),
      readFileSync(join(parentPath, name), 'hex'),
    ])
    .sort();

describe.runIf(CAN_RUN_RUNTIMES)("Claude Code's own tools in a private copy", () => {
  test.each(Object.keys(SCENARIOS))('%s answer as in the real program, and leave the same files', async (name) => {
    let calls = [];
    const { dir, workspace, model, run } = await realProgram(({ messages }) => {
      const call = calls[messages.filter(({ role }) => role === 'assistant').length];
      return call ? { calls: [call] } : { text: 'Done.' };
    });
    calls = SCENARIOS[name](callsIn(workspace));
    const { workspaces, scan } = await openWorkspaces();
    const copy = await workspaces.checkOut(await scan(writeFiles(workspace, FILES)), { workspaceDir: workspace });

    // As OpenClaw hands the program its skills.
    const plugin = writeFiles(join(dir, 'plugin'), { '.claude-plugin/plugin.json': '{"name":"openclaw-skills"}' });
    cpSync(join(workspace, 'skills'), join(plugin, 'skills'), { recursive: true });
    const rules = [
      '--allowedTools',
      'Bash,Read,Write,Edit,Glob,Grep,Skill',
      '--disallowedTools',
      'Bash(run_in_background:true)',
    ];
    const mode = ['--model', 'claude-opus-5', '--permission-mode', 'acceptEdits', '--plugin-dir', plugin];
    await run('claude', ['-p', ...mode, ...rules], 'Go.');
    const results = model.requests.at(-1).body.messages.filter(({ content }) => content[0]?.type === 'tool_result');
    const real = results.map(({ content: [result, ...following] }, at) =>
      shown(calls[at], [...blocksOf(result), ...following].map(blockFromClaude), result.is_error === true),
    );

    vi.stubEnv('PATH', PATH);
    vi.stubEnv('SHELL', undefined);
    const ours = await answered(copy, calls);
    expect(ours.map(({ result }, at) => shown(calls[at], blocksOf(result), result.isError))).toEqual(real);
    expect(ours.flatMap(({ limit }) => limit ?? [])).toEqual([]);
    expect(textsIn(copy.dir)).toEqual(textsIn(workspace));
  });

  test('what the copy cannot give is named as a limit of the debugger, and nothing outside it changes', async () => {
    const { root, workspaceDir, copy } = await copyOf({ 'paper.pdf': '%PDF', 'long.txt': 'x'.repeat(100_000) });
    const { read, write, bash, call } = callsIn(workspaceDir);
    writeFiles(root, { 'outside.txt': 'outside' });
    symlinkSync(join(root, 'outside.txt'), join(copy.dir, 'link'));
    const outcomes = await answered(copy, [
      read('../outside.txt'),
      read('link'),
      call('Write', { file_path: '/usr/made-by-a-fork', content: 'x' }),
      read('paper.pdf'),
      read('long.txt'),
      bash('sleep 600', { timeout: 1 }),
      write('link', 'changed'),
      write('a.txt', 'changed'),
    ]);
    expect(outcomes.map(({ limit }) => limit?.name)).toEqual([
      ...['outside_copy', 'outside_copy', 'outside_copy', 'refused_tool', 'refused_tool', 'time'],
      ...[undefined, undefined],
    ]);
    expect(readFileSync(join(root, 'outside.txt'), 'utf8')).toBe('outside');
    expect(readFileSync(join(workspaceDir, 'a.txt'), 'utf8')).toBe('today');
  });

  test('a command starts where a reused cd left the shell, and a long output can be read on', async () => {
    const { workspaceDir, copy } = await copyOf({ 'notes/day.md': 'x' });
    const { bash, call } = callsIn(workspaceDir);
    const moved = { id: 'recorded', name: 'Bash', arguments: { command: 'cd notes && ls' } };
    const conversation = [
      { role: 'assistant', content: [{ type: 'toolCall', ...moved }] },
      resultMessage(moved, 'day.md'),
    ];
    const [here, long] = await answered(copy, [bash('pwd'), bash('seq 1 20000')], conversation);
    expect(textOf(here.result)).toBe(join(workspaceDir, 'notes'));
    const [, file_path] = /saved to: (.*)/.exec(textOf(long.result));
    const [rest] = await answered(copy, [call('Read', { file_path, offset: 20_000, limit: 1 })]);
    expect(textOf(rest.result)).toBe('20000\t20000');
  });
});
