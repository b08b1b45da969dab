import { execFile } from 'node:child_process';
import { existsSync } from 'node:fs';
import { mkdir, mkdtemp, readFile, stat } from 'node:fs/promises';
import { delimiter, isAbsolute, join } from 'node:path';
import { promisify } from 'node:util';

/** A command gets namespaces of its own, no privilege, and no terminal to type into. It ends when its starter does. */
export const NAMESPACES = ['--unshare-all', '--cap-drop', 'ALL', '--die-with-parent', '--new-session'];

export function pathFolders(): string[] {
  return (process.env.PATH ?? '').split(delimiter).filter(Boolean);
}

export function findProgram(name: string): string | undefined {
  return [...pathFolders().filter(isAbsolute), '/usr/bin', '/bin'].map((folder) => join(folder, name)).find(existsSync);
}

export function bubblewrapPath(): string {
  if (process.platform !== 'linux') throw new Error('commands are confined with bubblewrap, which needs Linux');
  const path = findProgram('bwrap');
  if (!path) throw new Error('bubblewrap (bwrap) is not installed');
  return path;
}

/** Ubuntu sets this to 1 from 24.04 on. A program then has no use of a user namespace unless a profile allows it. */
const APPARMOR_RESTRICTION = '/proc/sys/kernel/apparmor_restrict_unprivileged_userns';
const NAMESPACE_REFUSED = /uid map|RTM_NEWADDR|namespace/i;

/** Why bubblewrap ended with this line, and what to do about it where that is known. */
export async function failureOf(lastLine: string): Promise<string> {
  const isRestricted = (await readFile(APPARMOR_RESTRICTION, 'utf8').catch(() => '')).trim() === '1';
  if (!isRestricted || !NAMESPACE_REFUSED.test(lastLine)) return `bubblewrap does not work here (${lastLine})`;
  return (
    `AppArmor keeps bubblewrap from using a user namespace (${lastLine}). ` +
    'The profile bwrap-userns-restrict allows it for /usr/bin/bwrap: `sudo apt install bubblewrap apparmor-profiles && ' +
    'sudo cp /usr/share/apparmor/extra-profiles/bwrap-userns-restrict /etc/apparmor.d/ && ' +
    'sudo apparmor_parser -r /etc/apparmor.d/bwrap-userns-restrict`'
  );
}

const overlayByDevice = new Map<number, Promise<boolean>>();

/** Overlays need bubblewrap 0.11 and Linux 5.11, and not every file system can hold their changes. */
export async function canOverlayIn(scratchDir: string): Promise<boolean> {
  const { dev } = await stat(scratchDir);
  const answer = overlayByDevice.get(dev) ?? tryOverlay(scratchDir).catch(() => false);
  overlayByDevice.set(dev, answer);
  return answer;
}

async function tryOverlay(scratchDir: string): Promise<boolean> {
  const dir = await mkdtemp(join(scratchDir, 'overlay-'));
  const [lower, upper, work] = [join(dir, 'lower'), join(dir, 'upper'), join(dir, 'work')];
  await Promise.all([lower, upper, work].map((folder) => mkdir(folder)));
  const mounts = ['--ro-bind', '/', '/', '--overlay-src', lower, '--overlay', upper, work, lower];
  await promisify(execFile)(bubblewrapPath(), [...NAMESPACES, ...mounts, '/bin/sh', '-c', ':'], { env: {} });
  return true;
}
