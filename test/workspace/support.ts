import { execFileSync } from 'node:child_process';
import { lstatSync, mkdirSync, readdirSync, readFileSync, readlinkSync, realpathSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { onTestFinished } from 'vitest';
import { resolveSettings } from '../../src/settings.ts';
import { CheckpointStore } from '../../src/store/checkpoint-store.ts';
import { WorkspaceService } from '../../src/workspace/service.ts';
import { memoryLogger, scratchDir } from '../support/scratch.ts';
import { assistantMessage, userMessage } from '../support/turns.ts';

/** A path that ends in a slash is an empty folder. */
export function writeFiles(dir: string, files: Record<string, string | Buffer>): string {
  for (const [path, data] of Object.entries(files)) {
    mkdirSync(path.endsWith('/') ? join(dir, path) : dirname(join(dir, path)), { recursive: true });
    if (!path.endsWith('/')) writeFileSync(join(dir, path), data);
  }
  return dir;
}

export const workspaceWith = (files = {}) => writeFiles(realpathSync(scratchDir()), files);

/** Every name below a folder, with its kind, mode and bytes. */
export function contentsOf(dir: string, prefix = ''): Record<string, string> {
  const found = {};
  for (const name of readdirSync(dir)) {
    const path = join(dir, name);
    const stats = lstatSync(path);
    const mode = (stats.mode & 0o777).toString(8);
    if (stats.isSymbolicLink()) found[prefix + name] = `link ${readlinkSync(path)}`;
    else if (stats.isFile()) found[prefix + name] = `file ${mode} ${readFileSync(path, 'latin1')}`;
    else Object.assign(found, { [prefix + name]: `folder ${mode}` }, contentsOf(path, `${prefix}${name}/`));
  }
  return found;
}

export function git(dir: string, ...args: string[]): string {
  const env = { PATH: process.env.PATH, GIT_CONFIG_GLOBAL: '/dev/null', GIT_CONFIG_NOSYSTEM: '1' };
  const identity = ['-c', 'user.name=Test', '-c', 'user.email=test@example.invalid'];
  return execFileSync('git', [...identity, ...args], { cwd: dir, env, encoding: 'utf8', stdio: 'pipe' }).trim();
}

export function commitAll(dir: string, message: string): void {
  git(dir, 'add', '-A');
  git(dir, 'commit', '-qm', message);
}

/** The workspace service alone, on a store of its own. */
export async function openWorkspaces({
  storeDir = scratchDir(),
  stateDir = undefined,
  copyLimits = {},
  ...workspace
} = {}) {
  const logger = memoryLogger();
  const store = new CheckpointStore({ storeDir, logger });
  await store.init();
  const settings = resolveSettings({ storeDir, workspace, copyLimits });
  const workspaces = new WorkspaceService({ store, settings, stateDir, logger });
  const close = async () => {
    await workspaces.close();
    await store.close();
  };
  onTestFinished(close);
  const scan = (dir) => workspaces.scanToday(dir);
  /** The recorded paths, and the reason for each that was left out. */
  const listing = async (dir) => {
    const entries = await workspaces.list((await scan(dir)).tree);
    return {
      files: entries.filter(({ kind }) => kind === 'file').map(({ path }) => path),
      leftOut: Object.fromEntries(entries.flatMap(({ path, reason }) => (reason ? [[path, reason]] : []))),
    };
  };
  return { workspaces, store, storeDir, logger, scan, listing, close };
}

/**
 * A live run whose tools really act. Each step waits for its scan, as a model's call lets it. A call is
 * `{ tool, args, act }`, and those of one `batch` start together.
 */
export async function startTurn({ hooks, store }, runId: string, workspaceDir: string) {
  let outputs = 0;
  const scanned = () => store.current();
  hooks.beforeAgentRun({ runId, agentId: 'main', sessionKey: `agent:main:${runId}`, workspaceDir });
  hooks.llmInput({ runId, model: 'scripted', messages: [userMessage('Work.')], prompt: userMessage('Work.') });
  await scanned();
  const begin = (...calls) => {
    const prefix = `s${outputs++}c`;
    hooks.llmOutput({ runId, output: assistantMessage({ calls }, prefix) });
    return calls.map(({ tool, args = {}, act }, at) => {
      hooks.beforeToolCall({ runId, toolCallId: prefix + at, toolName: tool, args });
      return () => {
        act?.();
        hooks.afterToolCall({ runId, toolCallId: prefix + at, result: 'ok' });
      };
    });
  };
  const batch = async (...calls) => {
    for (const finish of begin(...calls)) {
      await sleep(5);
      finish();
      await scanned();
    }
    hooks.llmInput({ runId });
  };
  const end = () => {
    hooks.llmOutput({ runId, output: 'Done.' });
    hooks.agentEnd({ runId });
    return store.getCheckpoints(runId);
  };
  return { begin, batch, end };
}

/** A call to the shell that writes these files. */
export const shellWrites = (dir: string, files) => ({
  tool: 'exec',
  args: { command: 'make' },
  act: () => writeFiles(dir, files),
});
