import { inMib } from '../client/amounts.ts';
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

export function lowDiskProblem(store: StoreStatus): string | false {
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
