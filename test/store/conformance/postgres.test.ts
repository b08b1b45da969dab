import { onTestFinished } from 'vitest';
import { openPostgres } from '../../../src/store/postgres/postgres-backend.ts';
import { usePostgres } from '../../support/postgres.ts';
import { memoryLogger } from '../../support/scratch.ts';
import { describeBackend } from './suite.ts';

const postgres = usePostgres();

describeBackend('a store in PostgreSQL', async () => {
  const url = await postgres.server.createDatabase();
  let backend = await openPostgres(url, memoryLogger());
  onTestFinished(() => backend.close());
  const reopen = async () => {
    await backend.close();
    backend = await openPostgres(url, memoryLogger());
    return backend;
  };
  return { backend, reopen };
});
