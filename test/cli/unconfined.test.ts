import { expect, test, vi } from 'vitest';
import { RecorderMonitor } from '../../src/recording/monitor.ts';
import { fileBench, folderWith, read, recordJob } from '../forks/file-world.ts';
import { cli, setUp } from './support.ts';

vi.mock('../../src/workspace/confinement/self-test.ts', () => ({ confinementObstacle: async () => 'this is macOS' }));

test('doctor says why commands cannot be confined', async () => {
  const monitor = Object.assign(new RecorderMonitor(), { hostVersion: '2026.9.6', conversationAccess: true });
  const { ocdt } = await setUp({ host: { monitor } });
  expect((await ocdt('doctor')).stdout).toContain('this is macOS');
});

test("an experiment's estimate says so too, before anything is spent", async () => {
  const bench = await fileBench();
  await recordJob(bench, 'source', folderWith({ a: '1' }), [[read('a')]]);
  const argv = ['why', 'source', '--expect-reply', 'two', '--dry-run'];
  const { stdout } = await cli(argv, { env: { OCDT_STORE_DIR: bench.storeDir } });
  expect(stdout).toContain('The shell cannot be isolated, so its results are reused: this is macOS');
});
