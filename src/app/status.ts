import { isDeepStrictEqual } from 'node:util';
import { inMib } from '../client/amounts.ts';
import { expandHome } from '../client/local/addresses.ts';
import { CONVERSATION_ACCESS_REMEDY } from '../client/product.ts';
import type { FollowerStatus } from '../followers/follower.ts';
import type { SavedOptions } from '../gateways/saved-options.ts';
import { isRecord } from '../model/json.ts';
import type { RecorderMonitor } from '../recording/monitor.ts';
import { optionsSchema, type Settings } from '../settings.ts';
import type { StoreStatus } from '../store/contracts/upkeep.ts';

const STOPPED = {
  forks: 'forks, trials, imports and indexing for search have stopped',
  snapshots: 'snapshots of files, forks, trials and imports have stopped',
  recording: 'recording has stopped, and so have snapshots, forks, trials and imports',
};

/** What fills the store's disk, the largest first. */
export function diskUsageOf({ bytes, disk }: StoreStatus): { name: string; bytes: number }[] {
  const own = [
    { name: 'runs', bytes: bytes.content + bytes.runs + bytes.index },
    { name: 'snapshots of files', bytes: bytes.extensions },
    { name: 'the search index', bytes: bytes.search },
  ];
  const others = own.reduce((rest, part) => rest - part.bytes, disk?.usedBytes ?? 0);
  return [...own, { name: 'other files on the disk', bytes: Math.max(0, others) }].sort((a, b) => b.bytes - a.bytes);
}

function lowDiskProblem(store: StoreStatus): string | false {
  const { disk, forkBytes } = store;
  const last = disk?.stopped.at(-1);
  if (!disk || !last) return false;
  const lack = disk.freeBytes > disk.neededBytes ? 'is out of inodes' : `has only ${inMib(disk.freeBytes)} free`;
  const usage = diskUsageOf(store).map(({ name, bytes }) => `${name} (${inMib(bytes)})`);
  return (
    `The store's disk ${lack}, so ${STOPPED[last]}. The most room goes to ${usage.join(', then ')}. ` +
    `Forks and trials account for about ${inMib(forkBytes)}. ` +
    `Everything resumes once more than ${inMib(disk.neededBytes)} are free. \`ocdt prune\` deletes old runs.`
  );
}

/** A turn that began now would be recorded. */
export const isRecording = (monitor: RecorderMonitor, store: StoreStatus): boolean =>
  monitor.conversationAccess === true && store.writeError === undefined && !store.disk?.stopped.includes('recording');

/** What is wrong with recording, each with its remedy. */
export function problemsOf(monitor: RecorderMonitor, store: StoreStatus): string[] {
  const { writeError, droppedCheckpoints, droppedRuns, warnings } = store;
  return [
    monitor.conversationAccess === false && CONVERSATION_ACCESS_REMEDY,
    lowDiskProblem(store),
    writeError !== undefined && `The store cannot be written: ${writeError}. Recording resumes by itself once it can.`,
    droppedCheckpoints + droppedRuns > 0 &&
      `${droppedCheckpoints} checkpoints and ${droppedRuns} whole runs were dropped since the service started.`,
    monitor.faults > 0 && `${monitor.faults} events could not be recorded. The last: ${monitor.lastFault}`,
    ...warnings,
  ].filter((problem) => problem !== false);
}

const EXCLUSION_LISTS = ['excludeAgents', 'excludeSessions', 'workspace.exclude'];

function differingOptions(inForce: unknown, wanted: unknown, name = ''): string[] {
  // An exclusion is in force at once, so it waits only to be lifted.
  if (EXCLUSION_LISTS.includes(name) && Array.isArray(inForce) && Array.isArray(wanted))
    return inForce.every((item) => wanted.includes(item)) ? [] : [name];
  if (!isRecord(inForce) || !isRecord(wanted)) return isDeepStrictEqual(inForce, wanted) ? [] : [name];
  return Object.keys({ ...inForce, ...wanted }).flatMap((key) =>
    differingOptions(inForce[key], wanted[key], name ? `${name}.${key}` : key),
  );
}

/** The names of the options that are saved, and that wait for OpenClaw to reload the plugin. */
export function pendingOptionsOf(options: SavedOptions | undefined): string[] {
  if (!options) return [];
  const inForce = optionsSchema.parse(options.loaded ?? {});
  inForce.workspace.record = options.exclusions.workspace.record;
  const wanted = optionsSchema.safeParse(options.saved ?? {});
  // OpenClaw hands the options over with `~` expanded.
  const expanded = (settings: Settings): Settings => ({ ...settings, storeDir: expandHome(settings.storeDir) });
  if (wanted.success) return differingOptions(expanded(inForce), expanded(wanted.data));
  return wanted.error.issues
    .flatMap((issue) => ('keys' in issue ? issue.keys.map((key) => [...issue.path, key]) : [issue.path]))
    .map((path) => `${path.join('.')} (not valid)`);
}

/** The process in which the service runs beside a gateway. The counts go back to the gateway's start. */
export interface ProcessStatus {
  pid: number;
  restarts: number;
  /** Events of the host that were dropped, or that a process took with it. */
  lostEvents: number;
  /** Runs that were open when a process died. */
  cutRuns: number;
  /** A whole sentence. */
  lastFailure?: string;
}

export interface FollowerReport extends FollowerStatus {
  /** What it had to give up on, as a sentence. */
  lost?: string;
}

export interface FollowerView {
  status(): Promise<FollowerReport>;
}
