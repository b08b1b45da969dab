/** What a record of a turn on Claude Code has of its own: the tools' names, and what the program adds to a conversation. */
import { isRecord, type JsonObject, recordOf, recordsIn } from './json.ts';

/** OpenClaw's id for the runtime. */
export const CLAUDE_CODE = 'claude-cli';

/** The `customType` of a reminder that the program put into the conversation, such as its list of skills. */
export const ATTACHMENT = 'claude-code.attachment';

export const CLAUDE_FILE_TOOLS: readonly string[] = ['Read', 'Write', 'Edit', 'NotebookEdit', 'Glob', 'Grep', 'Skill'];
export const CLAUDE_SHELL_TOOL = 'Bash';

/** Claude Code reaches OpenClaw's tools through an MCP server of this name. */
const MCP_PREFIX = 'mcp__openclaw__';

export const withMcpPrefix = (name: string): string => MCP_PREFIX + name;

/** OpenClaw's own name for a tool that the model knows by another. */
export const withoutMcpPrefix = (name: string): string =>
  name.startsWith(MCP_PREFIX) ? name.slice(MCP_PREFIX.length) : name;

/** Whether an argument only labels the call, or says what the tool does anyway. */
export function isIdleArgument(toolName: string, args: JsonObject, key: string): boolean {
  if (toolName === CLAUDE_SHELL_TOOL) return key === 'description';
  if (toolName === 'Edit') return key === 'replace_all' && args[key] === false;
  return toolName === 'ToolSearch' && key === 'max_results' && String(args.query).startsWith('select:');
}

const STOP_REASONS: Record<string, string> = { tool_use: 'toolUse', max_tokens: 'length' };

/** A block of Anthropic's format, as OpenClaw has it. One that OpenClaw has no form for stays as it is. */
export function blockFromClaude(block: JsonObject): JsonObject {
  const { type, source } = block;
  if (type === 'text') return { type, text: block.text };
  if (type === 'thinking') return { type, thinking: block.thinking, thinkingSignature: block.signature };
  if (type === 'tool_use') return { type: 'toolCall', id: block.id, name: block.name, arguments: block.input };
  const isInline = type === 'image' && isRecord(source) && source.type === 'base64';
  return isInline ? { type, data: source.data, mimeType: source.media_type } : block;
}

export function blockForClaude(block: JsonObject): JsonObject {
  const { type } = block;
  if (type === 'text') return { type, text: block.text };
  if (type === 'thinking') return { type, thinking: block.thinking, signature: block.thinkingSignature };
  if (type === 'toolCall') return { type: 'tool_use', id: block.id, name: block.name, input: block.arguments ?? {} };
  const isInline = type === 'image' && block.data !== undefined;
  return isInline ? { type, source: { type: 'base64', data: block.data, media_type: block.mimeType } } : block;
}

/** An assistant message of Anthropic's format, with all its blocks, as OpenClaw has it. */
export function assistantFromClaude({ content, model, usage, stop_reason: reason }: JsonObject) {
  const counted = recordOf(usage);
  const [input = 0, output = 0, cacheRead = 0, cacheWrite = 0] = [
    'input_tokens',
    'output_tokens',
    'cache_read_input_tokens',
    'cache_creation_input_tokens',
  ].map((count) => Number(counted[count]) || 0);
  return {
    role: 'assistant',
    content: recordsIn(content).map(blockFromClaude),
    api: 'anthropic-messages',
    model,
    usage: { input, output, cacheRead, cacheWrite, totalTokens: input + output + cacheRead + cacheWrite },
    stopReason: STOP_REASONS[String(reason)] ?? 'stop',
  };
}
