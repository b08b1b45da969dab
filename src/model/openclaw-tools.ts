/** The tools of OpenClaw and of its runtimes: their names, and how their arguments name files. */
import { homedir } from 'node:os';
import { posix } from 'node:path';
import { CLAUDE_FILE_TOOLS, CLAUDE_SHELL_TOOL, isIdleArgument } from './claude-code.ts';
import { isRecord } from './json.ts';

export const FILE_TOOLS: readonly string[] = ['read', 'write', 'edit', 'apply_patch', 'ls'];
export const SHELL_TOOLS: readonly string[] = ['exec', 'process'];
export const CATALOGUE_TOOLS: readonly string[] = ['tool_search', 'tool_describe', 'tool_call', 'tool_search_code'];

export const isFileTool = (toolName: string): boolean =>
  FILE_TOOLS.includes(toolName) || CLAUDE_FILE_TOOLS.includes(toolName);
/** Older transcripts call the shell `bash`. */
export const isShellTool = (toolName: unknown): boolean =>
  toolName === 'bash' || toolName === CLAUDE_SHELL_TOOL || SHELL_TOOLS.some((name) => name === toolName);

/** A parent waits in some of these while its sub-agent works in the same folder. */
const LEAVES_FILES_ALONE =
  /^(read|ls|grep|find|web_\w+|memory_(search|get)|sessions_\w+|subagents|agents_\w+|Read|Glob|Grep|Skill|ToolSearch|Web(Fetch|Search))$/;

export const mayChangeFiles = (toolName: string): boolean => !LEAVES_FILES_ALONE.test(toolName);

/** These look things up. Models try paths and addresses that are not there, and go on. */
export const isProbingTool = (toolName: string): boolean =>
  /^(?:read|ls|grep|find|glob|process|tool_search|tool_describe|memory_\w+|web_\w+|Read|Glob|Grep|ToolSearch|Web(?:Fetch|Search))$/.test(
    toolName,
  );

export const isMessageTool = (toolName: string): boolean =>
  /^(?:message|conversations_send|sessions_send)$/.test(toolName);

/** These wait for a command or a sub-agent that an earlier call started. */
export const isWaitingTool = (toolName: string): boolean =>
  /^(?:process|wait|agents_wait|subagents|write_stdin|wait_agent|TaskOutput|BashOutput)$/.test(toolName);

/** By this a heartbeat can say whether the user is to be told anything. It then counts, and the reply does not. */
export const HEARTBEAT_TOOL = 'heartbeat_respond';

/** After a call to one of these, a turn may end with no reply of its own. */
export const standsForReply = (toolName: string): boolean =>
  isMessageTool(toolName) || /^(?:sessions_spawn|heartbeat_respond|tts)$/.test(toolName);

/** Whether a call is a Code Mode script, which can call any tool. */
export const isScriptCall = (toolName: string, args: unknown): boolean =>
  (toolName === 'exec' || toolName === 'tool_search_code') && isRecord(args) && typeof args.code === 'string';

export const toolNameOf = (definition: unknown): string => (isRecord(definition) ? String(definition.name) : '');

export interface ToolDescription {
  name: string;
  description: string;
}

/** The definitions, with these descriptions in place of their own. */
export const withDescriptions = (tools: unknown[], descriptions: readonly ToolDescription[] = []): unknown[] =>
  tools.map((tool) => {
    const edit = descriptions.find(({ name }) => name === toolNameOf(tool));
    return edit && isRecord(tool) ? { ...tool, description: edit.description } : tool;
  });

/** Older hosts and other harnesses spell the `path` of a file tool in these ways too. */
const PATH_ALIASES = new Set(['file_path', 'filePath', 'file', 'notebook_path']);
const PATH_KEYS = new Set(['path', 'workdir', 'cwd', ...PATH_ALIASES]);

/** Whether a path that is left out stands for the working folder. */
export const isFolderByDefault = (toolName: string, key: string): boolean =>
  key === 'workdir' || ['ls', 'Glob', 'Grep'].includes(toolName);

/** The one spelling of a path: relative where it lies in the workspace, with no `~`, `./`, `..` or closing slash. */
export function canonicalPath(path: string, workspaceDir: string | undefined): string {
  if (workspaceDir === undefined || !posix.isAbsolute(workspaceDir)) {
    return posix.normalize(path).replace(/(?<=.)\/$/, '');
  }
  const absolute = posix.resolve(workspaceDir, path.replace(/^~(?=\/|$)/, homedir));
  const relative = posix.relative(workspaceDir, absolute);
  return relative === '..' || relative.startsWith('../') ? absolute : relative || '.';
}

/** The arguments in one spelling, so that two calls which mean the same are equal. */
export function canonicalArgs(toolName: string, args: unknown, workspaceDir: string | undefined): unknown {
  if (!isRecord(args)) return args ?? {};
  const isHostTool = isFileTool(toolName) || isShellTool(toolName);
  const entries = Object.entries(args).flatMap(([key, value]): [string, unknown][] => {
    // A title is the model's caption for the user, and the tool does nothing with it.
    if (isShellTool(toolName) && key === 'title') return [];
    if (isIdleArgument(toolName, args, key)) return [];
    if (typeof value !== 'string') return [[key, value]];
    if (isHostTool && key === 'command') return [[key, value.trim()]];
    if (!PATH_KEYS.has(key)) return [[key, value]];
    // Another tool's `path` need not be a file's, so only the safest rule holds for it.
    if (!isHostTool) return [[key, value.replace(/^\.\/(?=[^/])/, '')]];
    const path = canonicalPath(value, workspaceDir);
    const isDefault = path === '.' && isFolderByDefault(toolName, key);
    return isDefault ? [] : [[PATH_ALIASES.has(key) ? 'path' : key, path]];
  });
  return Object.fromEntries(entries);
}
