/** OpenClaw's file and shell tools: their names, and how their arguments name files. */
import { posix } from 'node:path';
import { isRecord, type JsonObject } from './json.ts';

const FILE_TOOLS = new Set(['read', 'write', 'edit', 'apply_patch', 'ls']);
const SHELL_TOOLS = new Set(['exec', 'process']);

export const isFileTool = (toolName: string): boolean => FILE_TOOLS.has(toolName);
export const isShellTool = (toolName: string): boolean => SHELL_TOOLS.has(toolName);

export const toolNameOf = (definition: unknown): string => (isRecord(definition) ? String(definition.name) : '');

/** Older hosts and other harnesses spell the `path` of a file tool in these ways too. */
const PATH_ALIASES = new Set(['file_path', 'filePath', 'file']);
const PATH_KEYS = new Set(['path', 'workdir', 'cwd', ...PATH_ALIASES]);

/** The one spelling of a path: relative where it lies in the workspace, with no `./`, `..` or closing slash. */
export function canonicalPath(path: string, workspaceDir: string | undefined): string {
  if (workspaceDir === undefined || !posix.isAbsolute(workspaceDir)) {
    return posix.normalize(path).replace(/(?<=.)\/$/, '');
  }
  const absolute = posix.resolve(workspaceDir, path);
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
    if (typeof value !== 'string') return [[key, value]];
    if (isHostTool && key === 'command') return [[key, value.trim()]];
    if (!PATH_KEYS.has(key)) return [[key, value]];
    // Another tool's `path` need not be a file's, so only the safest rule holds for it.
    if (!isHostTool) return [[key, value.replace(/^\.\/(?=[^/])/, '')]];
    const path = canonicalPath(value, workspaceDir);
    const isDefault = path === '.' && (key === 'workdir' || toolName === 'ls');
    return isDefault ? [] : [[PATH_ALIASES.has(key) ? 'path' : key, path]];
  });
  return Object.fromEntries(entries);
}

const PATCH_TARGET = /^\*\*\* (?:(?:Add|Update|Delete) File|Move to): (.+)$/gm;

export function pathsInPatch(patch: string): string[] {
  return [...patch.matchAll(PATCH_TARGET)].map(([, path = '']) => path.trim());
}

/** What an `edit` call makes of a file's text. Undefined unless each of its replacements fits in exactly one place. */
export function editedText(text: string, args: JsonObject): string | undefined {
  let edited = text;
  for (const edit of Array.isArray(args.edits) ? args.edits : [args]) {
    if (!isRecord(edit)) return undefined;
    const [from, to] = [edit.oldText ?? edit.old_string, edit.newText ?? edit.new_string];
    if (typeof from !== 'string' || typeof to !== 'string') return undefined;
    const at = edited.indexOf(from);
    if (at < 0 || at !== edited.lastIndexOf(from)) return undefined;
    edited = edited.slice(0, at) + to + edited.slice(at + from.length);
  }
  return edited;
}
