import { onTestFinished } from 'vitest';
import { DiskBackend } from '../../../src/store/disk/disk-backend.ts';
import { memoryLogger, scratchDir } from '../../support/scratch.ts';
import { describeBackend } from './suite.ts';

describeBackend('a store on disk', async () => {
  const options = { storeDir: scratchDir(), maxRuns: 3, logger: memoryLogger() };
  let backend = new DiskBackend(options);
  onTestFinished(() => backend.close());
  const reopen = async () => {
    await backend.textSearch.indexed();
    await backend.close();
    backend = new DiskBackend(options);
    return backend;
  };
  return { backend, reopen };
});
