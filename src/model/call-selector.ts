import { posix } from 'node:path';
import type { CallTarget } from './call-target.ts';
import { isRecord, type JsonObject } from './json.ts';
import { canonicalArgs, canonicalPath, isFileTool, isFolderByDefault, isShellTool } from './openclaw-tools.ts';
import { matchesPattern } from './patterns.ts';

/** Picks out tool calls. It means the same in a rule, a mock, an expectation and a breakpoint. */
export interface CallSelector {
  /** A tool's name, or a pattern such as `tickets__*`. */
  tool: string;
  /** The call must have these arguments, and may have others, at any depth. Each string is a pattern. */
  args?: JsonObject;
}

/** Stands in for an unknown workspace, so that a relative pattern never fits a path outside it. */
const UNKNOWN_WORKSPACE = '/\0';

function fits(wanted: unknown, given: unknown): boolean {
  if (typeof wanted === 'string') return typeof given === 'string' && matchesPattern(wanted, given);
  if (Array.isArray(wanted)) {
    return Array.isArray(given) && given.length === wanted.length && wanted.every((item, at) => fits(item, given[at]));
  }
  if (!isRecord(wanted)) return wanted === given;
  return (
    isRecord(given) &&
    Object.entries(wanted).every(([key, item]) => Object.hasOwn(given, key) && fits(item, given[key]))
  );
}

/** Compares the places that the two name, so `notes/*` fits `./notes/a.md` and not `notes/../.env`. */
function fitsPath(wanted: string, given: string, workspaceDir: string | undefined): boolean {
  const root = workspaceDir !== undefined && posix.isAbsolute(workspaceDir) ? workspaceDir : UNKNOWN_WORKSPACE;
  const place = posix.resolve(root, given);
  if (!wanted.startsWith('*')) return matchesPattern(posix.resolve(root, wanted), place);
  return matchesPattern(wanted, place) || matchesPattern(wanted, canonicalPath(given, root));
}

/** The key under which a file or shell tool's canonical arguments hold this one, if it is a path. */
function pathKeyOf(toolName: string, key: string): string | undefined {
  if (!isFileTool(toolName) && !isShellTool(toolName)) return undefined;
  const [[canonicalKey, value] = []] = Object.entries(
    canonicalArgs(toolName, { [key]: './a' }, undefined) as JsonObject,
  );
  return value === 'a' ? canonicalKey : undefined;
}

/** `workspaceDir` lets a relative path fit the absolute one of the same file. */
export function selects(
  { tool, args: wanted = {} }: CallSelector,
  { toolName, args }: Pick<CallTarget, 'toolName' | 'args'>,
  workspaceDir?: string,
): boolean {
  if (!matchesPattern(tool, toolName)) return false;
  return Object.entries(wanted).every(([key, value]) => {
    const canonical = canonicalArgs(toolName, args, workspaceDir);
    const pathKey = pathKeyOf(toolName, key);
    if (pathKey !== undefined && typeof value === 'string' && isRecord(canonical)) {
      const given = canonical[pathKey] ?? (isFolderByDefault(toolName, pathKey) ? '.' : undefined);
      return typeof given === 'string' && fitsPath(value, given, workspaceDir);
    }
    const one = { [key]: value };
    const respelt = canonicalArgs(toolName, one, workspaceDir) as JsonObject;
    return fits(one, args) || (Object.hasOwn(respelt, key) && fits(respelt, canonical));
  });
}
