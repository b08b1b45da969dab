import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { hash } from 'node:crypto';
import { appendFileSync, mkdirSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { DatabaseSync } from 'node:sqlite';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Snapshot } from '../../src/model/workspace.ts';
import { resolveSettings } from '../../src/settings.ts';
import { CheckpointStore } from '../../src/store/checkpoint-store.ts';
import { defaultLogger } from '../../src/util/logger.ts';
import { WorkspaceService } from '../../src/workspace/service.ts';
import { diskUse, timed } from '../support/measure.ts';
import { Text } from '../support/text.ts';

/** The lengths of source files, from a stub to a long module. Their mean is about 4 kB. */
const FILE_LENGTHS = [200, 500, 900, 1400, 2000, 2800, 3800, 5500, 8000, 15_000];
/** Longer than a clock's tick, so that neither side reads a file again for being too new. */
const REST_MS = 30;

/** Twenty files a folder, and twenty folders a package. */
const pathOf = (n: number): string => `package${Math.floor(n / 400)}/folder${Math.floor(n / 20) % 20}/file${n}.md`;

export function writeWorkspace(dir: string, files: number): void {
  const text = new Text();
  for (let n = 0; n < files; n += 1) {
    const path = join(dir, pathOf(n));
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, `${n}\n${text.take(FILE_LENGTHS[n % FILE_LENGTHS.length] ?? 0)}`);
  }
  writeFileSync(join(dir, '.gitignore'), 'node_modules/\n*.log\n/dist\n');
}

/** Ours, and the other's. */
export type Pair<T> = { ours: T; theirs: T };

export interface WorkspaceCosts {
  firstMs: Pair<number>;
  snapshotMs: Pair<number[]>;
  copyMs: Pair<number[]>;
  firstBytes: Pair<number>;
  addedBytes: Pair<number>;
  /** The lengths of the changed files, added up. */
  changedBytes: number;
}

interface RecordedRun {
  store: CheckpointStore;
  workspaces: WorkspaceService;
  taken: Snapshot[];
  /** Adds a checkpoint with a snapshot, which must differ from the last. */
  snapshot(): Promise<void>;
  close(): Promise<void>;
}

async function recordedRun(storeDir: string, workspaceDir: string): Promise<RecordedRun> {
  const store = new CheckpointStore({ storeDir });
  await store.init();
  await store.saveRun({ runId: 'run', mode: 'live', status: 'completed', startedAt: 0 });
  const workspaces = new WorkspaceService({ store, settings: resolveSettings({ storeDir }), logger: defaultLogger });
  const taken: Snapshot[] = [];
  const snapshot = async (): Promise<void> => {
    const workspace = await workspaces.scanToday(workspaceDir);
    assert.ok(workspace && workspace.tree !== taken.at(-1)?.tree);
    taken.push(workspace);
    store.writer.write({
      runId: 'run',
      checkpoint: {
        runId: 'run',
        checkpointId: `c${taken.length}`,
        boundary: 'after_tool_call',
        origin: 'LIVE',
        createdAt: 0,
        workspace,
      },
    });
  };
  return { store, workspaces, taken, snapshot, close: () => workspaces.close().then(() => store.close()) };
}

/** Closing the store folds its log into the database. */
async function storedBytes(store: CheckpointStore): Promise<number> {
  await store.close();
  await store.init();
  return statSync(join(store.storeDir, '.store', 'files.db')).size;
}

/** Snapshots beside a shadow repository's, with one changed file before each, and then copies beside `cp -a`. */
export async function costs(dir: string, files: number, snapshots: number, copies: number): Promise<WorkspaceCosts> {
  const [workspaceDir, storeDir, gitDir] = [join(dir, 'workspace'), join(dir, 'store'), join(dir, 'shadow.git')];
  writeWorkspace(workspaceDir, files);
  const env = { PATH: process.env.PATH, GIT_DIR: gitDir, GIT_WORK_TREE: workspaceDir, GIT_CONFIG_GLOBAL: '/dev/null' };
  const shell = (command: string): Buffer =>
    execFileSync('sh', ['-c', command], { cwd: workspaceDir, env, stdio: 'pipe' });
  shell('git init');
  // Git reads again every file that was changed in the same second as its index.
  await sleep(1100);

  const { store, workspaces, taken, snapshot, close } = await recordedRun(storeDir, workspaceDir);
  const timeBoth = async (round: number, work: Pair<() => unknown>): Promise<Pair<number>> => {
    const ms = { ours: 0, theirs: 0 };
    for (const side of round % 2 ? (['ours', 'theirs'] as const) : (['theirs', 'ours'] as const)) {
      await sleep(REST_MS);
      ms[side] = (await timed(work[side])).ms;
    }
    return ms;
  };
  const snapshotBoth = { ours: snapshot, theirs: () => shell('git add -A && git write-tree') };
  const sizes = async (): Promise<Pair<number>> => ({
    ours: await storedBytes(store),
    theirs: diskUse(join(gitDir, 'objects')).bytes,
  });

  const firstMs = await timeBoth(0, snapshotBoth);
  const firstBytes = await sizes();
  const snapshotMs: Pair<number[]> = { ours: [], theirs: [] };
  let changedBytes = 0;
  for (let round = 0; round < snapshots; round += 1) {
    const path = join(workspaceDir, pathOf((round * 7919) % files));
    appendFileSync(path, `Change ${round}\n`);
    changedBytes += statSync(path).size;
    const { ours, theirs } = await timeBoth(round, snapshotBoth);
    snapshotMs.ours.push(ours);
    snapshotMs.theirs.push(theirs);
  }
  const lastBytes = await sizes();

  const copyMs: Pair<number[]> = { ours: [], theirs: [] };
  const last = taken.at(-1);
  assert.ok(last);
  // No copy is removed until the end, because a file system is slow to reuse what was just freed.
  for (let round = 0; round < copies; round += 1) {
    shell('sync');
    const { ours, theirs } = await timeBoth(round, {
      ours: () => workspaces.checkOut(last, { workspaceDir }),
      theirs: () => execFileSync('cp', ['-a', workspaceDir, join(dir, `copy${round}`)]),
    });
    copyMs.ours.push(ours);
    copyMs.theirs.push(theirs);
  }
  await close();
  rmSync(dir, { recursive: true });
  const addedBytes = { ours: lastBytes.ours - firstBytes.ours, theirs: lastBytes.theirs - firstBytes.theirs };
  return { firstMs, snapshotMs, copyMs, firstBytes, addedBytes, changedBytes };
}

/** In bytes: the files, and the store after their first snapshot and after the last. */
export type Growth = Record<'files' | 'first' | 'last', number>;

/** An 8 MB database and a 6 MB log, which each gain a row a turn. */
export async function growth(dir: string, turns: number): Promise<Growth> {
  const [workspaceDir, storeDir] = [join(dir, 'workspace'), join(dir, 'store')];
  mkdirSync(workspaceDir, { recursive: true });
  const [dbPath, logPath] = [join(workspaceDir, 'notes.db'), join(workspaceDir, 'agent.log')];
  const text = new Text();
  const db = new DatabaseSync(dbPath);
  db.exec('PRAGMA synchronous = OFF; CREATE TABLE notes (id TEXT PRIMARY KEY, body TEXT)');
  let rows = 0;
  const addRow = (): unknown =>
    db.prepare('INSERT INTO notes VALUES (?, ?)').run(hash('md5', String(rows++)), text.take(400));
  const addLine = (): void => appendFileSync(logPath, `${rows++} ${text.take(400)}\n`);
  do addRow();
  while (statSync(dbPath).size < 8e6);
  do addLine();
  while (statSync(logPath).size < 6e6);

  const { store, snapshot, close } = await recordedRun(storeDir, workspaceDir);
  await snapshot();
  const first = await storedBytes(store);
  for (let turn = 0; turn < turns; turn += 1) {
    addRow();
    addLine();
    await snapshot();
  }
  const sizes = { files: diskUse(workspaceDir).bytes, first, last: await storedBytes(store) };
  db.close();
  await close();
  rmSync(dir, { recursive: true });
  return sizes;
}
