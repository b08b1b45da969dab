import type { Pause } from '../background.ts';
import { adoptUnused } from '../content/garbage.ts';
import { folderNameOf } from '../layout.ts';
import type { StoreParts } from '../parts.ts';

const HASHES_AT_ONCE = 500;
const FOLDERS_AT_ONCE = 200;
/** No run's folder starts with a dot. */
const NOBODY = '.unused';

/**
 * Notes again what each run's files name, and makes the rest due to be freed. A store of format 1 has no such notes,
 * and a power cut can take the latest. It only adds uses, so it can be cut off and run again at any point.
 * `awaitedRunIds` are the runs that may have content and no folder yet. Gives whether any folder had vanished.
 */
export async function recountUses(
  { content, files }: StoreParts,
  awaitedRunIds: () => string[],
  pause: Pause,
): Promise<boolean> {
  const { db, uses } = content;
  const round = content.recountsAsked;
  for (const folder of await files.folderNames()) {
    const hashes = [...new Set(files.hashesIn(folder))];
    // A run that is deleted meanwhile must not get its uses back.
    for (let at = 0; at < hashes.length && files.hasFolder(folder); at += HASHES_AT_ONCE) {
      db.transaction(() => uses.add(folder, hashes.slice(at, at + HASHES_AT_ONCE)));
      await pause();
    }
  }
  let anyVanished = false;
  for (const page of uses.folders(FOLDERS_AT_ONCE)) {
    const awaited = new Set(awaitedRunIds().map(folderNameOf));
    for (const folder of page) {
      if (awaited.has(folder) || files.hasFolder(folder)) continue;
      uses.markDeleted(folder, null, 0);
      anyVanished = true;
    }
    await pause();
  }
  uses.add(NOBODY, []);
  const nobody = uses.find(NOBODY) ?? 0;
  uses.markDeleted(NOBODY, null, 0);
  for (const _ of adoptUnused(content, nobody)) await pause();
  if (round === content.recountsAsked) content.setState('counted', 1);
  return anyVanished;
}
