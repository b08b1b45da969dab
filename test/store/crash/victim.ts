// Does a job on a store, says what the store announces, and then waits to be killed.
import { writeSync } from 'node:fs';
import { CheckpointStore } from '../../../src/store/checkpoint-store.ts';
import { JOBS } from './jobs.ts';

const [job, storeDir] = process.argv.slice(2);
// Standard output is a file, so a line is out of this process's hands when the call returns.
const say = (line) => writeSync(1, `${JSON.stringify(line)}\n`);

const store = new CheckpointStore({ storeDir });
await store.init();
let cursor = await store.changes.latestSeq();
store.changes.onChange(async () => {
  const { items, scannedTo } = await store.changes.checkpointsAfter(cursor, {}, 100_000);
  cursor = Math.max(cursor, scannedTo);
  say({ announced: items.map(({ item }) => item.checkpointId) });
});
process.on('disconnect', () => process.exit());
process.send('started');
await JOBS[job].work(store, (sent) => say({ sent, at: Date.now() }));
await store.current();
say({ done: true });
process.send('done');
