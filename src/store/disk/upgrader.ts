import { renameSync } from 'node:fs';
import { rm, statfs, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { messageOf, systemCodeOf } from '../../model/errors.ts';
import { OWNER_ONLY_FILE } from '../../util/private-files.ts';
import { Background, type Pause } from './background.ts';
import type { Extensions } from './extensions.ts';
import type { IndexKeeper } from './index/index-keeper.ts';
import { FORMAT_VERSION } from './layout.ts';
import type { StoreParts } from './parts.ts';
import type { Rewrite } from './runs/run-files.ts';
import { sizesOf } from './runs/run-size.ts';

/** The last of a disk's room is left to recording. */
const MIN_FREE_BYTES = 64 * 1024 * 1024;
const RETRY_MS = 10 * 60_000;

type UpgraderParts = StoreParts & { keeper: IndexKeeper; extensions: Extensions };

/**
 * Rewrites what an earlier release stored, a file at a time, in the background. Nothing waits for it: until a record's
 * turn has come, it is upgraded as it is read. So a kill or a full disk only puts the rest off.
 */
export class Upgrader {
  /** Resolves when the first try has ended. It never rejects. */
  readonly done: Promise<void>;
  readonly #parts: UpgraderParts;
  readonly #background = new Background();

  constructor(parts: UpgraderParts) {
    this.#parts = parts;
    this.done = this.#try();
  }

  async #try(): Promise<void> {
    try {
      await this.#background.run((pause) => this.#upgrade(pause));
    } catch (error) {
      if (this.#background.stopped) return;
      this.#parts.warn(
        `The store's upgrade is put off, and old runs are slower to read meanwhile: ${messageOf(error)}`,
      );
      this.#background.later(RETRY_MS, () => void this.#try());
    }
  }

  async #upgrade(pause: Pause): Promise<void> {
    const { content, files, keeper, extensions } = this.#parts;
    if (content.state('upgraded') === FORMAT_VERSION) return;
    await keeper.ready;
    for (const folder of await files.folderNames()) {
      await pause();
      await this.#upgradeRunIn(folder, pause).catch((error: unknown) => {
        // One folder with the wrong owner must not keep all those behind it from their turn.
        if (systemCodeOf(error) !== 'EACCES') throw error;
        this.#parts.warn(`The run in the folder ${folder} was not rewritten: ${messageOf(error)}`);
      });
    }
    for (const extension of extensions.all) await extension.upgrade?.(pause);
    content.setState('upgraded', FORMAT_VERSION);
  }

  async #upgradeRunIn(folder: string, pause: Pause): Promise<void> {
    const { files } = this.#parts;
    const runId = files.readRunIn(folder)?.run.runId;
    if (runId === undefined) return;
    await this.#replace(await files.upgradedCheckpoints(runId, pause));
    await this.#replace(files.upgradedRun(runId));
    await this.#measure(runId);
  }

  /** The new file is on the disk before it takes the old one's place, so not even a power cut loses both. */
  async #replace(rewrite: Rewrite | undefined): Promise<void> {
    if (!rewrite) return;
    const { storeDir } = this.#parts;
    const { bavail, bsize } = await statfs(storeDir);
    if (bavail * bsize < MIN_FREE_BYTES + rewrite.text.length) throw new Error('the disk is nearly full');
    const draft = join(storeDir, '.store', 'upgrade.tmp');
    try {
      await writeFile(draft, rewrite.text, { mode: OWNER_ONLY_FILE, flush: true });
      if (rewrite.isUpToDate()) renameSync(draft, rewrite.path);
    } finally {
      await rm(draft, { force: true });
    }
  }

  #measure(runId: string): Promise<void> {
    return this.#parts.keeper.ask((index) => {
      const record = this.#parts.files.readRun(runId);
      if (!record || index.revision(runId) !== record.seq) return;
      index.put([{ ...record, checkpoints: [], ...sizesOf(record.run, this.#parts) }]);
    });
  }

  stop(): Promise<void> {
    return this.#background.stop();
  }
}
