import { homedir } from 'node:os';
import { join, relative, resolve } from 'node:path';
import { resolveAgentConfig } from 'openclaw/plugin-sdk/agent-scope-runtime';
import type { JsonObject } from '../../../../src/model/json.ts';
import { isFailedResult, type Message, resultText } from '../../../../src/model/message.ts';
import {
  type FileAccess,
  giveUsualMode,
  locateForTool,
  pathForTool,
  shownDirOf,
} from '../../../../src/workspace/confinement/file-access.ts';
import { locate, statsOf, type View } from '../../../../src/workspace/confinement/view.ts';
import { spellingsOf, writingWithin } from '../../../../src/workspace/copies/paths.ts';
import { isWithin } from '../../../../src/workspace/snapshots/private-paths.ts';
import { Aliases } from '../aliases.ts';
import type { RunLimits } from '../executor.ts';

const PATH_PARAMS = ['path', 'file_path', 'filePath'];
const PATCH_TARGET = /^(\s*\*\*\* (Add File|Update File|Delete File|Move to): )(.+?)(\s*)$/;
/** The errors in which the host names the whole path in a real turn too. */
const NAMES_WHOLE_PATH = /\bE[A-Z]+: |not found: /;
const ACCESS: Record<string, FileAccess> = {
  read: 'read',
  ls: 'list',
  write: 'write',
  'Add File': 'write',
  'Move to': 'write',
};

export interface FileSetting {
  view: View;
  /** Those of the source, in the real workspace. */
  limits: RunLimits;
  /** The working folder, as the model knows it. */
  cwd: string;
  skillDirs: string[];
  signal: AbortSignal;
}

/** Whether the host would keep this tool of the source within its session's folder. */
function isKeptIn({ config, agentId, permissionMode }: RunLimits, toolName: string): boolean {
  if (permissionMode) return permissionMode !== 'full';
  const [own, shared] = [resolveAgentConfig(config, agentId)?.tools, config.tools];
  if (own?.fs?.workspaceOnly ?? shared?.fs?.workspaceOnly) return true;
  return toolName === 'apply_patch' && (own?.exec?.applyPatch ?? shared?.exec?.applyPatch)?.workspaceOnly !== false;
}

/**
 * One call of a file tool, turned to the fork's files. This is not what keeps the tool in: the host refuses any path
 * that does not end up in the copy's root. That guard also changes the tool's words and modes, which this undoes.
 */
export class FileCall {
  readonly #spellings = new Aliases();
  readonly #setting: FileSetting;
  readonly #toolName: string;
  readonly #isKeptIn: boolean;
  readonly #newFiles = new Set<string>();

  constructor(setting: FileSetting, toolName: string) {
    this.#setting = setting;
    this.#toolName = toolName;
    this.#isKeptIn = isKeptIn(setting.limits, toolName);
  }

  /** Rejects with a LimitError if the copy cannot give what a real turn would get. */
  async redirect(params: JsonObject): Promise<JsonObject> {
    const changed = { ...params };
    for (const name of PATH_PARAMS) {
      if (typeof params[name] === 'string') changed[name] = await this.#redirected(params[name], this.#toolName);
    }
    if (this.#toolName === 'apply_patch' && typeof params.input === 'string') {
      const lines = params.input.split('\n').map(async (line) => {
        const [, heading, action = '', path, end] = PATCH_TARGET.exec(line) ?? [];
        return path === undefined ? line : `${heading}${await this.#redirected(path, action)}${end}`;
      });
      changed.input = (await Promise.all(lines)).join('\n');
    }
    return changed;
  }

  /** A tool's own sentences name a path as the model spelled it. */
  asSpelled(result: Message, quotesJson: boolean): Message {
    const isContent = this.#toolName === 'read' && !isFailedResult(result);
    const isWhole = NAMES_WHOLE_PATH.test(resultText(result).slice(0, 200));
    return isContent || isWhole ? result : this.#spellings.restore(result, quotesJson);
  }

  /** Call this when the call may have ended, before anything else looks at its files. */
  async settle(): Promise<void> {
    for (const at of this.#newFiles) {
      if (!statsOf(at)) continue;
      await giveUsualMode(this.#setting.view.copy, at).catch(() => {});
      this.#newFiles.delete(at);
    }
  }

  async #redirected(path: string, action: string): Promise<string> {
    const { view, cwd, signal } = this.#setting;
    const { copy } = view;
    const access = ACCESS[action] ?? 'change';
    // The host drops a leading "@", and expands "~".
    const plain = path.replace(/^@/, '').replace(/^~(?=$|\/)/, () => homedir());
    const meant = asModelKnows(view, resolve(cwd, plain));
    if (this.#isKeptIn) {
      const { path: target } = await locate(view, meant);
      // The host refuses this as it would for the source, and in the same words.
      if (!this.#sourceReaches(target, access)) return target;
    }
    const at = await pathForTool(view, await locateForTool(view, meant, access, signal), access);
    if (!this.#isKeptIn) this.#spellings.add(at, path);
    if (!this.#isKeptIn && access === 'list' && !statsOf(at)) {
      this.#spellings.add('directory not found', `ENOENT: no such file or directory, scandir '${meant}'`);
    }
    if (!this.#isKeptIn && access === 'write' && !statsOf(at)) {
      this.#newFiles.add(at);
      // Under its guard, the host fails one of two writes that need the same new folder.
      await writingWithin(copy.rootDir, relative(copy.rootDir, at), async () => {}).catch(() => {});
    }
    return resolve(copy.dir, relative(copy.workspaceDir, cwd), plain) === at ? path : at;
  }

  #sourceReaches(path: string, access: FileAccess): boolean {
    const { limits, cwd, skillDirs } = this.#setting;
    const root = limits.permissionMode ? (limits.sessionRoot ?? limits.workspaceDir) : cwd;
    const folders = [root, ...(access === 'read' ? skillDirs : [])].flatMap(spellingsOf);
    return folders.some((folder) => isWithin(path, folder));
  }
}

/** The folders of the copy, each with the path that it stands for. */
export function foldersOf({ copy, temporary }: View): { source: string; target: string }[] {
  return [
    { source: copy.dir, target: copy.workspaceDir },
    ...temporary,
    { source: join(shownDirOf(copy), '/'), target: '/' },
  ];
}

/** A script sees results before the copy's paths are taken out of them, and may use one. */
export function asModelKnows(view: View, path: string): string {
  const folder = foldersOf(view).find(({ source }) => isWithin(path, source));
  return folder ? join(folder.target, relative(folder.source, path)) : path;
}
