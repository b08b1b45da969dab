// Mirrors a store until it is killed.
import { startMirror } from '../../src/followers/mirror/start.ts';
import { CheckpointStore } from '../../src/store/checkpoint-store.ts';
import { defaultLogger } from '../../src/util/logger.ts';

const [storeDir, url, name] = process.argv.slice(2);
const store = new CheckpointStore({ storeDir });
await store.init();
startMirror(store, { url, name }, defaultLogger);
process.on('disconnect', () => process.exit());
