/** The items of a Codex rollout, as OpenClaw's messages and tool calls. The format is internal, so any field may be missing. */
import { CODEX_INSTRUCTIONS, CODEX_NEWS } from '../../model/codex.ts';
import { defined, isRecord, type JsonObject, recordOf, recordsIn, stringOf, toJson } from '../../model/json.ts';
import { type Message, textOf } from '../../model/message.ts';
import type { NestedCall } from '../turn.ts';

const INLINE_IMAGE = /^data:([^;,]+);base64,/;
const ENCRYPTED = '[encrypted by the provider]';

function blockFrom(block: JsonObject): JsonObject {
  if (typeof block.text === 'string') return { type: 'text', text: block.text };
  if (block.type === 'encrypted_content') return { type: 'text', text: ENCRYPTED };
  const url = stringOf(block.image_url) ?? '';
  const [head, mimeType] = INLINE_IMAGE.exec(url) ?? [];
  return head ? { type: 'image', data: url.slice(head.length), mimeType } : block;
}

const blocksFrom = (content: unknown): JsonObject[] =>
  typeof content === 'string' ? [{ type: 'text', text: content }] : recordsIn(content).map(blockFrom);

function parsed(json: unknown): unknown {
  try {
    return typeof json === 'string' ? JSON.parse(json) : json;
  } catch {
    return json;
  }
}

const INSTRUCTIONS = /^\s*(?:# AGENTS\.md instructions\b|<(?:environment_context|user_instructions)>)/;
/** Older versions do not say what kind of text a message has. */
const NEWS = /^\s*<(?:turn_aborted|subagent_notification|skill|user_shell_command)>/;

/** A message to the model. Only what a person or another agent wrote has the role `user`. */
export function inputOf(item: JsonObject): Message {
  const content = blocksFrom(item.content);
  if (item.role === 'developer' || item.role === 'system') return { role: 'developer', content };
  const { content_item_kinds: given } = recordOf(item.internal_chat_message_metadata_passthrough);
  const kinds = Array.isArray(given) ? given.filter((kind) => kind !== 'unknown').map(String) : [];
  if (kinds.some((kind) => kind.startsWith('user.'))) return { role: 'user', content };
  const text = textOf(content);
  if (INSTRUCTIONS.test(text)) return { role: 'custom', customType: CODEX_INSTRUCTIONS, content };
  return kinds.length > 0 || NEWS.test(text)
    ? { role: 'custom', customType: CODEX_NEWS, content }
    : { role: 'user', content };
}

/** The message can also tell of the surroundings alone. */
export const hasProjectFiles = (instructions: string): boolean => instructions.includes('# AGENTS.md instructions');

const SHELL_TOOLS = new Set<unknown>(['exec_command', 'shell_command', 'shell']);

/** Codex runs a command as `bash -lc COMMAND`. */
function commandOf(command: unknown): unknown {
  if (!Array.isArray(command)) return command;
  return command.length === 3 && /^-l?c$/.test(String(command[1])) ? command[2] : command.join(' ');
}

/** Codex's shell goes by OpenClaw's name for it, as in the hooks, so that one selector fits on every runtime. */
function callOf(item: JsonObject): JsonObject {
  const { type, name, namespace, input } = item;
  const call = { type: 'toolCall', id: stringOf(item.call_id) ?? '' };
  if (type === 'tool_search_call') return { ...call, name: 'tool_search', arguments: item.arguments };
  if (type === 'custom_tool_call') return { ...call, name, arguments: name === 'exec' ? { code: input } : { input } };
  const args = parsed(item.arguments);
  const isMcp = typeof namespace === 'string' && namespace.startsWith('mcp__');
  if (isMcp) return { ...call, name: `${namespace.replace(/__$/, '')}__${name}`, arguments: args };
  if (namespace || !SHELL_TOOLS.has(name) || !isRecord(args)) return { ...call, name, arguments: args };
  const { cmd, command, ...others } = args;
  const sentAs = { name, arguments: args };
  return { ...call, name: 'exec', arguments: { command: commandOf(cmd ?? command), ...others }, sentAs };
}

/** What an item adds to the model's output. Undefined if it is no part of one. */
export function outputBlocksOf(item: JsonObject): JsonObject[] | undefined {
  const { type } = item;
  if (type === 'message') return item.role === 'assistant' ? blocksFrom(item.content) : undefined;
  if (type === 'reasoning') {
    const thinking = textOf([...blocksFrom(item.summary), ...blocksFrom(item.content)]);
    return thinking === '' ? [] : [{ type: 'thinking', thinking }];
  }
  if (type === 'function_call' || type === 'custom_tool_call' || type === 'tool_search_call') return [callOf(item)];
  // The provider runs these itself, within the model call.
  if (type === 'web_search_call') return [{ type, action: item.action }];
  return type === 'image_generation_call' ? [{ type: 'image', data: item.result, mimeType: 'image/png' }] : undefined;
}

export const isResult = ({ type }: JsonObject): boolean =>
  type === 'function_call_output' || type === 'custom_tool_call_output' || type === 'tool_search_output';

const BLOCKED = /^(?:Command|Tool call) blocked by PreToolUse hook: (.*)/;
const FAILED =
  /^(?:unsupported (?:custom tool )?call|failed to parse|apply_patch verification failed|Script failed|aborted)/;
const HEADER_LENGTH = 300;

/** Codex marks no result as an error. It says in a few lines before a command's output how that went. */
function outcomeOf(toolName: string, isCommand: boolean, text: string): JsonObject {
  const [header = ''] = text.slice(0, HEADER_LENGTH).split('\nOutput:\n');
  const [, deniedReason] = BLOCKED.exec(header) ?? [];
  if (deniedReason !== undefined) return { isError: true, details: { status: 'blocked', deniedReason } };
  if (!isCommand && toolName !== 'apply_patch' && toolName !== 'write_stdin') return { isError: FAILED.test(header) };
  const [, code] = /^(?:Process exited with code|Exit code:) (-?\d{1,10})$/m.exec(header) ?? [];
  const [, sessionId] = /^Process running with session ID (\d+)$/m.exec(header) ?? [];
  if (toolName === 'apply_patch') return { isError: FAILED.test(header) || Number(code ?? 0) !== 0 };
  if (code !== undefined) return { isError: false, details: { status: 'completed', exitCode: Number(code) } };
  if (sessionId !== undefined) return { isError: false, details: { status: 'running', sessionId } };
  return { isError: /^(?:\w+ failed|failed to|Wall time: .*\naborted|aborted)/.test(header) };
}

/** `call` is the block that asked for it, if that is known. */
export function resultOf(item: JsonObject, call: JsonObject | undefined, hasFailed: boolean): Message {
  const toolName = stringOf(call?.name) ?? '';
  const content = blocksFrom(item.type === 'tool_search_output' ? toJson(item.tools) : item.output);
  const outcome = outcomeOf(toolName, call?.sentAs !== undefined, textOf(content));
  return {
    role: 'toolResult',
    toolCallId: item.call_id,
    toolName,
    content,
    ...outcome,
    ...(hasFailed && { isError: true }),
  };
}

/** A script that takes long is handed back, and goes on under `wait`. */
export const runsScript = ({ name, sentAs }: JsonObject): boolean => name === 'wait' || (name === 'exec' && !sentAs);

/** The ids that Codex gives the calls of a script. */
export const isOfScript = (callId: string): boolean => callId.startsWith('exec-');

/** A call of a script, from the event that tells of its end. */
export function nestedCallOf(item: JsonObject): NestedCall | undefined {
  const { type, status } = item;
  const id = stringOf(item.id) ?? '';
  const isError = status !== 'completed';
  if (type === 'CommandExecution') {
    const details = { status: 'completed', exitCode: item.exit_code === null ? null : Number(item.exit_code) };
    const result = { content: blocksFrom(item.aggregated_output), details };
    return { id, name: 'exec', args: { command: commandOf(item.command) }, result, isError: status === 'declined' };
  }
  if (type === 'FileChange') {
    const result = [item.stdout, item.stderr].filter(stringOf).join('');
    return { id, name: 'apply_patch', args: { changes: item.changes }, result, isError };
  }
  if (type !== 'DynamicToolCall' && type !== 'McpToolCall') return undefined;
  const name = type === 'McpToolCall' ? `mcp__${item.server}__${item.tool}` : String(item.tool);
  const content = blocksFrom(item.content_items ?? recordOf(item.result).content ?? recordOf(item.error).message);
  return { id, name, args: item.arguments, result: { content }, isError };
}

/** `input_tokens` has the cached ones in it, and `output_tokens` those of the reasoning. */
export function usageOf(counts: unknown): JsonObject {
  const count = (name: string): number => Number(recordOf(counts)[name]) || 0;
  const [prompt, output] = [count('input_tokens'), count('output_tokens')];
  const [cacheRead, cacheWrite] = [count('cached_input_tokens'), count('cache_write_input_tokens')];
  return {
    input: Math.max(0, prompt - cacheRead - cacheWrite),
    output,
    cacheRead,
    cacheWrite,
    totalTokens: prompt + output,
  };
}

/** Codex writes down the tools that its client gave it, and none of its own. A deferred one is sent only once it is searched for. */
export function toolsOf(definitions: unknown): JsonObject[] {
  return recordsIn(definitions).flatMap(({ tools, name, description, inputSchema: parameters, deferLoading }) =>
    tools
      ? toolsOf(tools)
      : defined({ name, description, parameters, deferLoading: deferLoading === true || undefined }),
  );
}
