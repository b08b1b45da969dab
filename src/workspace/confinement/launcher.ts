import { randomBytes } from 'node:crypto';
import { statSync } from 'node:fs';
import { mkdir, mkdtemp, writeFile } from 'node:fs/promises';
import { join, relative } from 'node:path';
import { LimitError } from '../../model/limit.ts';
import { commandsDirOf } from '../copies/commands.ts';
import { mountedPathsOf } from '../copies/mounted-paths.ts';
import { leadsThroughLink } from '../copies/paths.ts';
import { isWithin } from '../snapshots/private-paths.ts';
import { canOverlayIn, NAMESPACES } from './bubblewrap.ts';
import { launchScript } from './launch-script.ts';
import { boundSockets, type Mount } from './machine-view.ts';
import { socketFilter } from './socket-filter.ts';
import type { View } from './view.ts';

export interface ConfinedCommand {
  command: string;
  /** As the command sees it. By default the workspace. */
  cwd?: string;
  env?: Record<string, unknown>;
}

/** A script that runs one command confined, when `/bin/sh` is given its name in its folder. */
export interface Launcher {
  dir: string;
  name: string;
}

/** One step of building a command's file system: bubblewrap's words, which end in `target`. */
interface Layer {
  words: string[];
  target: string;
}

/** Its folder is in the copy's scratch folder, where the command cannot see it, and goes with the copy. */
export async function writeLauncher(view: View, { command, cwd, env }: ConfinedCommand): Promise<Launcher> {
  const { copy, variables, shell } = view;
  const name = `ocdt-${randomBytes(6).toString('hex')}`;
  const dir = join(commandsDirOf(copy), name);
  await mkdir(dir, { recursive: true });
  const sandbox = [
    ...NAMESPACES,
    ...(await mountArguments(view, dir)),
    ...Object.entries({ ...variables, ...env }).flatMap(([variable, value]) => ['--setenv', variable, String(value)]),
    ...['--chdir', cwd ?? copy.workspaceDir],
  ];
  await writeFile(join(dir, 'filter'), socketFilter());
  await writeFile(join(dir, name), await launchScript(name, sandbox, [shell, '-c', command], copy.limits));
  return { dir, name };
}

async function mountArguments(view: View, dir: string): Promise<string[]> {
  const writable = [...view.temporary, ...view.workspace];
  const today = await mountsFromToday(view, dir);
  const layers: Layer[] = [
    ...view.readable.map(({ source, target }) => ({ words: ['--ro-bind', source], target })),
    ...today.layers,
    ...(await covers([...view.readable, ...today.mounts], [...view.hidden, ...(await boundSockets())], dir)),
    ...writable.map(({ source, target }) => ({ words: ['--bind', source], target })),
  ];
  // A mount hides those made below it earlier, so the outer ones go first.
  layers.sort((a, b) => a.target.length - b.target.length);
  await assertReachable(writable, layers);
  const mounts = layers.flatMap(({ words, target }) => [...words, target]);
  return ['--dev', '/dev', '--proc', '/proc', ...mounts, '--remount-ro', '/'];
}

async function mountsFromToday({ copy, workspace }: View, dir: string) {
  const gitObjects = (copy.gitObjects ?? []).map(({ source, target }) => ({
    source,
    path: target,
    changesDir: undefined,
  }));
  const mounts: Mount[] = [];
  const layers: Layer[] = [];
  for (const { source, path, changesDir } of [...(await mountedPathsOf(copy)), ...gitObjects]) {
    for (const target of workspace.map((root) => join(root.target, path))) {
      mounts.push({ source, target });
      if (changesDir && (await canOverlayIn(copy.scratchDir))) {
        // Mounting empties the work folder, so commands that run at once cannot share one.
        const workDir = await mkdtemp(join(dir, 'work-'));
        layers.push({ words: ['--overlay-src', source, '--overlay', changesDir, workDir], target });
      } else layers.push({ words: ['--ro-bind', source], target });
    }
  }
  return { mounts, layers };
}

/** Covers each of the real `paths` that shows through a mount. A cover is on disk, where the copy's limit counts it. */
async function covers(mounts: Mount[], paths: string[], dir: string): Promise<Layer[]> {
  const layers: Layer[] = [];
  for (const { source, target } of mounts) {
    const shown = [...new Set(paths)].filter((path) => isWithin(path, source));
    for (const path of shown.filter((inner) => !shown.some((outer) => outer !== inner && isWithin(inner, outer)))) {
      const stats = statSync(path, { throwIfNoEntry: false });
      if (!stats) continue;
      const words = stats.isDirectory() ? ['--bind', await mkdtemp(join(dir, 'cover-'))] : ['--ro-bind', '/dev/null'];
      layers.push({ words, target: join(target, relative(source, path)) });
    }
  }
  return layers;
}

/** Bubblewrap makes mount points while it can still write to the machine, so none may be behind a command's symlink. */
async function assertReachable(writable: Mount[], layers: Layer[]): Promise<void> {
  const innermostLast = writable.toSorted((a, b) => a.target.length - b.target.length);
  for (const { target } of layers) {
    const around = innermostLast.findLast((mount) => mount.target !== target && isWithin(target, mount.target));
    if (around && (await leadsThroughLink(around.source, relative(around.target, target)))) {
      const message = `The command did not run: an earlier one put a symlink on the way to the mount at ${target}.`;
      throw new LimitError({ name: 'mounted_path', message });
    }
  }
}
