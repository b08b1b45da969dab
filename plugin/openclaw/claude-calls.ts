/** OpenClaw shows its hooks the calls to Claude Code's own tools as if they were to its own. */
import { CLAUDE_SHELL_TOOL } from '../../src/model/claude-code.ts';
import type { JsonObject } from '../../src/model/json.ts';
import type { ToolEvent } from './capture/host-events.ts';

/** A call to one of OpenClaw's tools comes through its MCP server, which gives it an id of this kind. */
const OF_OPENCLAW = /^mcp-/;
const FILE_TOOLS = ['read', 'write', 'edit'];

export interface NativeCall {
  /** As the model wrote them, and as the record has them. */
  toolName: string;
  args: JsonObject;
  /** Adds the twins of changed arguments, which are all that OpenClaw reads back. */
  forHook(args: JsonObject): JsonObject;
}

export function nativeCallOf({ toolCallId = '', toolName, params }: ToolEvent): NativeCall | undefined {
  if (OF_OPENCLAW.test(toolCallId) || toolName.startsWith('mcp__')) return undefined;
  const name = toolName.replace(/(?:^|_)(.)/g, (_, letter: string) => letter.toUpperCase());
  const isFileTool = FILE_TOOLS.includes(toolName) && 'file_path' in params;
  const { path: _path, edits: _edits, ...own } = params;
  return {
    toolName: toolName === 'exec' ? CLAUDE_SHELL_TOOL : name,
    args: isFileTool ? own : params,
    forHook: (args) => ({
      ...args,
      ...(isFileTool && { path: args.file_path ?? args.path }),
      ...(isFileTool && toolName === 'edit' && { edits: [{ oldText: args.old_string, newText: args.new_string }] }),
    }),
  };
}
