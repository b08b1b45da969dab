import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { locateForTool, pathForTool } from '../../src/workspace/confinement/file-access.ts';
import { writeLauncher } from '../../src/workspace/confinement/launcher.ts';
import { limitMetBy } from '../../src/workspace/confinement/limit-signs.ts';
import { runConfined } from '../../src/workspace/confinement/run-confined.ts';
import { launch } from '../../src/workspace/confinement/spawn.ts';
import { viewOf } from '../../src/workspace/confinement/view.ts';
import { locationOf } from '../../src/workspace/copies/private-copy.ts';
import { openWorkspaces, workspaceWith, writeFiles } from '../workspace/support.ts';

export const isLinux = process.platform === 'linux';
export const read = (...path) => readFileSync(join(...path), 'utf8');

export function write(path, text, mode?) {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, text, { mode });
}

/** Enough files for an ignored folder to be mounted, and not copied. */
export const MODULES = Object.fromEntries(
  Array.from({ length: 310 }, (_, index) => [`node_modules/${index}.js`, `module ${index}`]),
);

/** A private copy of a workspace whose `a.txt` has changed since. `root` is the folder around the workspace. */
export async function copyOf(files = {}, options = {}) {
  const root = workspaceWith();
  const workspaceDir = writeFiles(join(root, "the user's work"), { '.gitignore': 'dist', 'a.txt': 'then', ...files });
  const { workspaces, scan } = await openWorkspaces(options);
  const copy = await workspaces.checkOut(await scan(workspaceDir), { workspaceDir });
  write(join(workspaceDir, 'a.txt'), 'today');
  const surroundings = { skillDirs: [] };
  const view = () => viewOf(locationOf(copy), surroundings);
  const run = (command, more?) => runConfined(copy, command, { timeoutMs: 60_000, ...more });
  /** What a command prints, and the limit that this shows it to have met. */
  const shell = async (command) => {
    const { output, exitCode } = await launch(await writeLauncher(await view(), { command }), { timeoutMs: 60_000 });
    const limit = await limitMetBy(await view(), { command, cwd: workspaceDir, output, exitCode });
    return { output: output.trim(), limit: limit?.name };
  };
  const output = async (command) => (await shell(command)).output;
  /** Where a file tool is sent for this path. */
  const toolPath = async (path, access) => {
    const seen = await view();
    return pathForTool(
      seen,
      await locateForTool(seen, path.startsWith('/') ? path : join(workspaceDir, path), access),
      access,
    );
  };
  return { root, workspaceDir, copy, surroundings, view, run, shell, output, toolPath };
}
