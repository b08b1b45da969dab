/** One model call through Claude Code: one process, which resumes a transcript of ours and has no tool that could run. */
import { existsSync } from 'node:fs';
import { mkdtemp, open, rm, symlink, unlink } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { assistantFromClaude } from '../../../../src/model/claude-code.ts';
import { isRecord, type JsonObject } from '../../../../src/model/json.ts';
import { blocksOf, type Message, textOf } from '../../../../src/model/message.ts';
import { INHERITED_FILE, messagesOf, type Program, type SavedLogin, withProgram } from './program.ts';
import { attachmentsOf, type Conversation, toolsOf, transcriptOf } from './transcript.ts';

export interface ModelCall extends Conversation {
  model: string;
  /** The program's `--effort`, and the variables that fix its budget for thinking. */
  thinking: { effort?: string; variables?: Record<string, string> };
  workspaceDir: string | undefined;
  login: SavedLogin | undefined;
  signal: AbortSignal;
}

const SERVER = 'openclaw';

const STARTED_IN_BACKGROUND = /^(?:Async agent launched.*\nagentId|Command .*background.* ID): (\w+)/m;
const NOTIFICATION = /<task-id>(\w+)<\/task-id>/g;
const NO_NOTIFICATIONS =
  'The agent waits for work in the background, and a fork on Claude Code cannot give it the outcome. This is a limit of ' +
  "the debugger's: fork at a step after that work has ended.";

/** `--tools ""` takes away every tool of the program's own. Those that the model is offered are empty stand-ins. */
const ARGS = [
  ...['--print', '--input-format', 'stream-json', '--output-format', 'stream-json', '--verbose'],
  ...['--tools', '', '--strict-mcp-config', '--no-chrome', '--max-turns', '1'],
  ...['--permission-mode', 'default', '--permission-prompt-tool', 'stdio'],
  ...['--fork-session', '--no-session-persistence'],
];

const VARIABLES = {
  // The stand-ins go by the recorded names, such as Bash.
  CLAUDE_AGENT_SDK_MCP_NO_PREFIX: '1',
  // The conversation has the program's reminders already.
  CLAUDE_CODE_DISABLE_ATTACHMENTS: '1',
  CLAUDE_AGENT_SDK_DISABLE_BUILTIN_AGENTS: '1',
  CLAUDE_CODE_DISABLE_GIT_INSTRUCTIONS: '1',
  // The caller retries, and charges each attempt to its budget.
  CLAUDE_CODE_MAX_RETRIES: '0',
  DISABLE_COMPACT: '1',
  DISABLE_AUTOUPDATER: '1',
};

/** A provider's error is an assistant message with `stopReason: "error"`. */
export async function callThroughProgram(call: ModelCall): Promise<Message> {
  const { messages, tools, thinking, workspaceDir, login, signal } = call;
  const folder = await mkdtemp(join(tmpdir(), 'ocdt-claude-'));
  try {
    // The program tells the model where it works. A judge, which has no tools, is not told of the workspace.
    const cwd = tools.length > 0 && workspaceDir !== undefined && existsSync(workspaceDir) ? workspaceDir : folder;
    const model = withRecordedWindow(call.model, messages);
    const rows = transcriptOf(call, { model, cwd });
    const path = join(folder, 'fork.jsonl');
    const file = await open(path, 'wx+', 0o600);
    try {
      if (process.platform === 'linux') {
        // The file has no name before it has any text, so not even a crash leaves the conversation behind.
        await unlink(path);
        await symlink(INHERITED_FILE, path);
      }
      await file.writeFile(rows.map((row) => `${JSON.stringify(row)}\n`).join(''));
      const args = [
        ...ARGS,
        ...[`--model=${model}`, '--resume', path, '--resume-session-at', String(rows.at(-1)?.uuid)],
        ...(thinking.effort ? ['--effort', thinking.effort] : []),
      ];
      const variables = { ...VARIABLES, ...thinking.variables };
      return await withProgram({ args, cwd, variables, login, file: file.fd, signal }, (program) => ask(program, call));
    } finally {
      await file.close();
    }
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}

/** A suffix such as `[1m]` picks the context window, and only the program's own reminder has it. */
function withRecordedWindow(model: string, messages: Message[]): string {
  const { identity } = attachmentsOf(messages, 'model').at(-1) ?? {};
  const recorded = isRecord(identity) ? String(identity.modelId) : '';
  return recorded.replace(/\[\w+\]$/, '') === model ? recorded : model;
}

async function ask(program: Program, call: ModelCall): Promise<Message> {
  const tools = toolsOf(call);
  // The snapshot decides the prompt. The program's first line differs by whether one is appended, as OpenClaw's is.
  const request = {
    subtype: 'initialize',
    appendSystemPrompt: call.systemPrompt,
    excludeDynamicSections: true,
    sdkMcpServers: tools.length > 0 ? [SERVER] : [],
  };
  program.send({ type: 'control_request', request_id: 'start', request });
  // A message with no blocks makes it go on from the transcript's end, and adds nothing to the conversation.
  program.send({ type: 'user', message: { role: 'user', content: [] }, parent_tool_use_id: null });

  const parts: JsonObject[] = [];
  let isAtLimit = false;
  for await (const event of messagesOf(program)) {
    const { type, request_id, message, rate_limit_info: allowance } = event;
    if (type === 'control_request' && isRecord(event.request)) {
      const response = { subtype: 'success', request_id, response: replyTo(event.request, tools) };
      program.send({ type: 'control_response', response });
    }
    if (type === 'rate_limit_event' && isRecord(allowance)) isAtLimit = allowance.status === 'rejected';
    if (type === 'assistant' && isRecord(message)) parts.push({ ...message, error: event.error });
    if (type !== 'result') continue;
    const output = outputOf(event, parts, isAtLimit);
    const endsEarly = output.stopReason === 'stop' && awaitsBackgroundWork(call.messages);
    return endsEarly ? { ...output, stopReason: 'error', errorMessage: NO_NOTIFICATIONS } : output;
  }
  throw new Error('Claude Code ended without a result.');
}

/** A real turn would go on when that work is done, so an answer before then is not the agent's last word. */
function awaitsBackgroundWork(messages: Message[]): boolean {
  const awaited = new Set<string>();
  for (const message of messages) {
    const text = textOf(message);
    const [, started] = (message.role === 'toolResult' && STARTED_IN_BACKGROUND.exec(text)) || [];
    const ended = [...text.matchAll(NOTIFICATION)].map(([, id = '']) => id);
    if (started) awaited.add(started);
    for (const id of ended) awaited.delete(id);
    // A new prompt begins another turn.
    if (message.role === 'user' && ended.length === 0) awaited.clear();
  }
  return awaited.size > 0;
}

/** Serves the stand-ins as an MCP server would, and turns down all else that the program asks. */
function replyTo({ subtype, message }: JsonObject, tools: JsonObject[]): JsonObject {
  if (subtype !== 'mcp_message' || !isRecord(message))
    return { behavior: 'deny', message: 'A fork answers this call.' };
  const { id = 0, method, params } = message;
  const results: Record<string, () => JsonObject> = {
    initialize: () => ({
      protocolVersion: isRecord(params) ? params.protocolVersion : undefined,
      capabilities: { tools: {} },
      serverInfo: { name: SERVER, version: '1' },
    }),
    'tools/list': () => ({
      tools: tools.map(({ name, description, input_schema, defer_loading }) => ({
        name,
        description,
        inputSchema: defer_loading ? input_schema : { type: 'object' },
        _meta: { 'anthropic/alwaysLoad': !defer_loading },
      })),
    }),
    'tools/call': () => ({ content: [], isError: true }),
  };
  return { mcp_response: { jsonrpc: '2.0', id, result: results[String(method)]?.() ?? {} } };
}

/** The program prints an answer block by block, and an error as an answer of its own. */
function outputOf(result: JsonObject, parts: JsonObject[], isAtLimit: boolean): Message {
  const answered = parts.filter(({ error }) => error === undefined);
  const output = assistantFromClaude({
    ...result,
    model: answered[0]?.model,
    content: answered.flatMap(blocksOf),
  });
  const message = { ...output, timestamp: Date.now() };
  // Being stopped after a tool call is how each such answer ends.
  if (!result.is_error || (result.subtype === 'error_max_turns' && answered.length > 0)) return message;

  const said = textOf(parts.findLast(({ error }) => error !== undefined)) || String(result.result ?? result.errors);
  const errorMessage =
    isAtLimit || result.api_error === 'usage_limit_reached'
      ? `429 The subscription has reached its usage limit, which the live agent shares: ${said}`
      : `${result.api_error_status ?? ''} ${said}`.trim();
  return { ...message, stopReason: 'error', errorMessage };
}
