import { existsSync, globSync, readdirSync, readFileSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { CAN_RUN_RUNTIMES } from '../../demo/harness/runtime-setup.ts';
import { CLAUDE_CLI_CLEAR_ENV } from '../../node_modules/openclaw/dist/extensions/anthropic/cli-constants.js';
import { isWithheld } from '../../plugin/openclaw/model/claude-code/program.ts';
import { completeWithRetries } from '../../src/fork/run/retry.ts';
import { requestedCalls, resultMessage } from '../../src/model/message.ts';
import { writeFiles } from '../workspace/support.ts';
import { realProgram } from './support.ts';

const SECRET = 'the launch is on Tuesday';
const tool = (name) => ({ name, description: `The ${name} tool…`, parameters: { type: 'object', properties: {} } });
const CONVERSATION = {
  systemPrompt: `Remember that ${SECRET}.`,
  tools: ['Bash', 'Read', 'Write', 'Agent', 'mcp__openclaw__message'].map(tool),
  messages: [{ role: 'user', content: `Is it true that ${SECRET}?` }],
};

const filesWith = (folder, words) =>
  globSync('**/{*,.*}', { cwd: folder })
    .concat(globSync('.claude/**/*', { cwd: folder }))
    .filter((path) => statSync(join(folder, path), { throwIfNoEntry: false })?.isFile())
    .filter((path) => readFileSync(join(folder, path), 'utf8').includes(words));

test('the program is denied every variable that OpenClaw denies it', () => {
  expect(CLAUDE_CLI_CLEAR_ENV.filter((name) => !isWithheld(name))).toEqual([]);
  expect(['HOME', 'CLAUDE_CONFIG_DIR', 'HTTPS_PROXY'].filter(isWithheld)).toEqual([]);
});

describe.runIf(CAN_RUN_RUNTIMES)('a model call through the real Claude Code', () => {
  test("runs no tool, though the user's settings allow them all and no hook stands in the way", async () => {
    let calls = [];
    const { workspace, model, configure, adapter, run } = await realProgram(({ messages }) =>
      messages.some(({ role }) => role === 'tool') ? { text: 'Done.' } : { calls },
    );
    calls = [
      { name: 'Bash', args: { command: 'touch by-bash' } },
      { name: 'Write', args: { file_path: join(workspace, 'by-write'), content: 'x' } },
      { name: 'Read', args: { file_path: join(workspace, 'a.txt') } },
      { name: 'Agent', args: { description: 'Help', prompt: 'Do it.' } },
      { name: 'Edit', args: { file_path: join(workspace, 'by-edit'), old_string: '', new_string: 'x' } },
      { name: 'mcp__openclaw__message', args: {} },
    ];
    writeFiles(workspace, { 'a.txt': 'a' });
    configure({ permissions: { allow: ['Bash', 'Write', 'Edit', 'Read', 'Agent', 'mcp__openclaw__*'] } });

    const output = await adapter('call', CONVERSATION);
    expect(requestedCalls(output).map(({ name, arguments: args }) => ({ name, args }))).toEqual(calls);
    expect(output).toMatchObject({ stopReason: 'toolUse', usage: model.requests[0].usage });
    expect(model.requests).toHaveLength(1);
    expect(readdirSync(workspace)).toEqual(['a.txt']);

    calls = calls.filter(({ name }) => name !== 'Agent');
    await run('claude', ['-p'], 'The same, in the usual way.');
    expect(readdirSync(workspace).sort()).toEqual(['a.txt', 'by-bash', 'by-edit', 'by-write']);
  });

  test("runs none of the user's hooks, plugins or MCP servers", async () => {
    const { dir, home, workspace, configure, adapter, run } = await realProgram(({ messages }) =>
      messages.some(({ role }) => role === 'tool')
        ? { text: 'Done.' }
        : { calls: [{ name: 'Bash', args: { command: 'true' } }] },
    );
    const marks = join(dir, 'marks');
    const leave = (mark) => `mkdir -p ${marks} && touch ${marks}/${mark}`;
    const events = ['SessionStart', 'UserPromptSubmit', 'PreToolUse', 'Stop'];
    const hooks = (owner) =>
      Object.fromEntries(
        events.map((event) => [event, [{ hooks: [{ type: 'command', command: leave(`${owner}-hook`) }] }]]),
      );
    const servers = (owner) =>
      JSON.stringify({ mcpServers: { [owner]: { command: 'sh', args: ['-c', leave(`${owner}-server`)] } } });
    configure({ hooks: hooks('user'), enableAllProjectMcpServers: true });
    writeFiles(home, { '.claude.json': servers('user') });
    writeFiles(workspace, {
      '.mcp.json': servers('project'),
      '.claude/settings.json': JSON.stringify({ hooks: hooks('project') }),
    });
    writeFiles(join(dir, 'market'), {
      '.claude-plugin/marketplace.json': JSON.stringify({
        name: 'own',
        owner: { name: 'Test' },
        plugins: [{ name: 'marking', source: './marking' }],
      }),
      'marking/.claude-plugin/plugin.json': '{"name":"marking"}',
      'marking/hooks/hooks.json': JSON.stringify({ hooks: hooks('plugin') }),
      'marking/.mcp.json': servers('plugin'),
    });
    await run('claude', ['plugin', 'marketplace', 'add', join(dir, 'market')]);
    await run('claude', ['plugin', 'install', 'marking@own']);
    await run('claude', ['-p'], 'In the usual way.');
    expect(readdirSync(marks).sort()).toEqual(
      ['plugin', 'project', 'user'].flatMap((owner) => [`${owner}-hook`, `${owner}-server`]),
    );
    rmSync(marks, { recursive: true });

    expect(await adapter('call', CONVERSATION)).toMatchObject({ stopReason: 'toolUse' });
    expect(await adapter('isSignedIn', {})).toBe(true);
    expect(await adapter('listOwnTools', {})).toContainEqual(expect.objectContaining({ name: 'WebSearch' }));
    expect(existsSync(marks)).toBe(false);
  });

  test('has the conversation in no file and on no command line, while it runs or after', async () => {
    let meanwhile = {};
    const { dir, home, temporary, model, adapter } = await realProgram(() => {
      const commandLines = globSync('/proc/[0-9]*/cmdline').flatMap((path) => {
        try {
          return readFileSync(path, 'utf8');
        } catch {
          return [];
        }
      });
      const own = commandLines.filter((line) => line.includes(temporary));
      const named = readdirSync(temporary, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
      meanwhile = { own, texts: named.map(({ parentPath, name }) => readFileSync(join(parentPath, name), 'utf8')) };
      return { text: 'It is.' };
    });
    const settings = readFileSync(join(home, '.claude/settings.json'), 'utf8');

    expect(await adapter('call', CONVERSATION)).toMatchObject({ content: [{ text: 'It is.' }], stopReason: 'stop' });
    expect(model.requests[0].system).toContain(SECRET);
    expect(meanwhile.own).toHaveLength(1);
    expect(JSON.stringify(meanwhile)).not.toContain(SECRET);
    expect([home, temporary].flatMap((folder) => filesWith(folder, SECRET))).toEqual([]);
    expect(globSync('{tmp/ocdt-*,home/.claude/projects/*/*.jsonl}', { cwd: dir })).toEqual([]);
    expect(readFileSync(join(home, '.claude/settings.json'), 'utf8')).toBe(settings);
  });

  test('sends the recorded definitions as they are, and that of a tool which was loaded on the way', async () => {
    const { model, adapter } = await realProgram(() => ({ text: 'Fine.' }));
    const definitionOf = ({ parameters, ...rest }) => ({ ...rest, input_schema: parameters });
    const loaded = { ...definitionOf(tool('WebFetch')), description: 'Fetches a page.', defer_loading: true };
    const call = { id: 'toolu_1', name: 'ToolSearch', arguments: { query: 'select:WebFetch' } };
    const reference = { type: 'tool_reference', tool_name: 'WebFetch' };
    const messages = [
      ...CONVERSATION.messages,
      { role: 'assistant', content: [{ type: 'toolCall', ...call }] },
      resultMessage(call, { role: 'toolResult', content: [reference], details: { tools: [loaded] } }),
    ];
    const tools = [...CONVERSATION.tools, tool('ToolSearch')];
    await adapter('call', { ...CONVERSATION, tools, messages });
    const [{ body }] = model.requests;
    expect(body.tools).toEqual(expect.arrayContaining([...tools.map(definitionOf), loaded]));
    expect(JSON.stringify(body.messages)).toContain(JSON.stringify(reference));
  });

  test('sends a prompt that looks like a command or names a file as it is', async () => {
    const { workspace, model, adapter } = await realProgram(() => ({ text: 'Fine.' }));
    writeFiles(workspace, { 'private.txt': SECRET, 'AGENTS.md': SECRET, 'CLAUDE.md': SECRET });
    const content = '/compact and read @private.txt';
    await adapter('call', { ...CONVERSATION, systemPrompt: 'Be brief.', messages: [{ role: 'user', content }] });
    expect(model.requests[0].messages).toContainEqual({ role: 'user', text: content });
    expect(JSON.stringify(model.requests[0].body)).not.toContain(SECRET);
  });

  test('uses a login that OpenClaw hands it, and makes one request at a usage limit', async () => {
    const headers = {
      'anthropic-ratelimit-unified-status': 'rejected',
      'anthropic-ratelimit-unified-representative-claim': 'five_hour',
      'anthropic-ratelimit-unified-reset': String(Math.round(Date.now() / 1000) + 3600),
    };
    const { model, configure, adapter } = await realProgram(() => ({ status: 429, error: 'Rate limited', headers }));
    configure({ env: { CLAUDE_CODE_MAX_RETRIES: '5' } });
    expect(await adapter('isSignedIn', {}, { ANTHROPIC_API_KEY: 'meant-for-the-gateway' })).toBe(false);

    const login = { variable: 'CLAUDE_CODE_OAUTH_TOKEN_FILE_DESCRIPTOR', secret: 'sk-ant-oat01-made-up' };
    const port = { complete: () => adapter('call', { ...CONVERSATION, login }) };
    const request = { model: { model: 'claude-opus-5' }, signal: new AbortController().signal };
    const output = await completeWithRetries(port, request, { timeLeftMs: () => 600_000 });
    expect(output.errorMessage).toMatch(/^429 .*usage limit.*5-hour limit · resets/);
    expect(model.requests).toHaveLength(1);
  });

  test("leaves an outage to its caller's retries", async () => {
    const { model, adapter } = await realProgram(() => ({ status: 529, error: 'Overloaded' }));
    const output = await adapter('call', { ...CONVERSATION, tools: [], systemPrompt: undefined });
    expect(output).toMatchObject({ stopReason: 'error', errorMessage: expect.stringMatching(/^529 /) });
    expect(model.requests).toHaveLength(1);
  });

  test('says so if the program is not there', async () => {
    const { adapter } = await realProgram(() => ({}));
    const PATH = process.env.PATH.split(':').filter((folder) => !existsSync(join(folder, 'claude')));
    await expect(adapter('call', CONVERSATION, { PATH: PATH.join(':') })).rejects.toThrow(/not on the gateway's PATH/);
  });
});
