import { isRecord } from '../model/json.ts';
import { canonicalArgs, canonicalPath, isFileTool, pathsInPatch } from '../model/openclaw-tools.ts';

/** A parent waits in some of these while its sub-agent works in the same folder. */
const LEAVES_FILES_ALONE = /^(read|ls|grep|find|web_\w+|memory_(search|get)|sessions_\w+|subagents|agents_\w+)$/;

export const mayChangeFiles = (toolName: string): boolean => !LEAVES_FILES_ALONE.test(toolName);

/** The paths that a file tool's call writes. Undefined for any other tool, which may write anywhere. */
export function pathsWrittenBy(
  toolName: string,
  args: unknown,
  workspaceDir: string | undefined,
): string[] | undefined {
  const canonical = canonicalArgs(toolName, args, workspaceDir);
  if (!isFileTool(toolName) || !isRecord(canonical)) return undefined;
  if (typeof canonical.path === 'string') return [canonical.path];
  const patch = canonical.input ?? canonical.patch;
  return typeof patch === 'string' ? pathsInPatch(patch).map((path) => canonicalPath(path, workspaceDir)) : undefined;
}
