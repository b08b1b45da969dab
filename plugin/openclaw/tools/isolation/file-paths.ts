import { homedir } from 'node:os';
import { join, relative, resolve } from 'node:path';
import type { JsonObject } from '../../../../src/model/json.ts';
import type { CopyLocation } from '../../../../src/model/workspace.ts';
import { type FileAccess, lendToFileTool } from '../../../../src/workspace/confinement/lending.ts';
import { spellingsOf } from '../../../../src/workspace/confinement/paths.ts';
import { isWithin } from '../../../../src/workspace/snapshots/private-paths.ts';

const PATH_PARAMS = ['path', 'file_path', 'filePath'];
const PATCH_TARGET = /^(\s*\*\*\* (?:Add File|Update File|Delete File|Move to): )(.+?)(\s*)$/;
const ACCESS: Record<string, FileAccess> = { read: 'read', ls: 'list' };

/**
 * A file tool's arguments, with the paths that lead into the workspace leading into the copy. This is not what keeps
 * the tool in: the host refuses any path that does not end up in the copy.
 */
export async function withPathsInCopy(
  copy: CopyLocation,
  cwd: string,
  toolName: string,
  params: JsonObject,
): Promise<JsonObject> {
  const roots = spellingsOf(copy.workspaceDir);
  const cwdInCopy = join(copy.dir, relative(copy.workspaceDir, cwd));

  async function redirected(path: string): Promise<string> {
    // The host drops a leading "@", and expands "~".
    const plain = path.replace(/^@/, '').replace(/^~(?=$|\/)/, () => homedir());
    const meant = resolve(cwd, plain);
    const root = [copy.dir, ...roots].find((folder) => isWithin(meant, folder));
    if (root === undefined) return path;
    await lendToFileTool(copy, relative(root, meant), ACCESS[toolName] ?? 'write');
    const inCopy = join(copy.dir, relative(root, meant));
    return resolve(cwdInCopy, plain) === inCopy ? path : inCopy;
  }

  const changed = { ...params };
  for (const name of PATH_PARAMS) {
    if (typeof params[name] === 'string') changed[name] = await redirected(params[name]);
  }
  if (toolName === 'apply_patch' && typeof params.input === 'string') {
    const lines = params.input.split('\n').map(async (line) => {
      const [, heading, path, end] = PATCH_TARGET.exec(line) ?? [];
      return path === undefined ? line : `${heading}${await redirected(path)}${end}`;
    });
    changed.input = (await Promise.all(lines)).join('\n');
  }
  return changed;
}
