import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { RecorderMonitor } from '../../src/recording/monitor.ts';
import { Recorder } from '../../src/recording/recorder.ts';
import { CheckpointStore } from '../../src/store/checkpoint-store.ts';

/** A folder that goes when the test ends. */
export function scratchDir(): string {
  const dir = mkdtempSync(join(tmpdir(), 'ocdt-test-'));
  onTestFinished(() => rmSync(dir, { recursive: true, force: true }));
  return dir;
}

export function memoryLogger() {
  const lines: string[] = [];
  const log = (message: string) => void lines.push(message);
  return { lines, info: log, warn: log, error: log };
}

/** An open store with a recorder on it, both closed when the test ends. */
export async function scratchStore({ storeDir = scratchDir(), maxRuns = 100 } = {}) {
  const logger = memoryLogger();
  const store = new CheckpointStore({ storeDir, maxRuns, logger });
  await store.init();
  const monitor = new RecorderMonitor();
  const settings = { excludeAgents: [], excludeSessions: [] };
  const recorder = new Recorder({ sink: store.writer, settings, monitor, logger });
  const close = async () => {
    recorder.close();
    await store.close();
  };
  onTestFinished(close);
  return { store, storeDir, recorder, hooks: recorder.hooks, monitor, logger, close };
}
