const BUNDLE_EVENTS = /^events\.jsonl(\.gz|\.zst)?$/;
/** A transcript keeps its `.jsonl` when OpenClaw resets, deletes or packs it. */
const RECORDING = /\.jsonl(\.(reset|deleted)\..+|\.gz|\.zst)?$/;
const SKIPPED_FOLDERS = new Set(['node_modules', '.git']);

/** Such a file repeats the turns of its session's transcript, in less detail. */
const COMPANION = /\.(?:trajectory|checkpoint\..+)$/;

const stemOf = (name: string): string => name.replace(RECORDING, '');

/** Of files that were chosen together, those that do not repeat a transcript among them. */
export function withoutCompanions<Entry extends { name: string }>(entries: readonly Entry[]): Entry[] {
  const stems = new Set(entries.flatMap(({ name }) => (RECORDING.test(name) ? stemOf(name) : [])));
  const repeatsTranscript = (stem: string): boolean => COMPANION.test(stem) && stems.has(stem.replace(COMPANION, ''));
  return entries.filter(({ name }) => !RECORDING.test(name) || !repeatsTranscript(stemOf(name)));
}

/** The entries of one folder that an import takes, by name: its recordings, and the folders to go into. */
export function entriesToImport<Entry extends { name: string }>(
  entries: readonly Entry[],
  isFolder: (entry: Entry) => boolean,
): Entry[] {
  const sorted = entries.toSorted((a, b) => (a.name < b.name ? -1 : 1));
  const names = sorted.map(({ name }) => name);
  const events = sorted.find(({ name }) => BUNDLE_EVENTS.test(name));
  if (events && names.includes('manifest.json')) return [events];
  return withoutCompanions(sorted).filter((entry) =>
    isFolder(entry) ? !SKIPPED_FOLDERS.has(entry.name) : RECORDING.test(entry.name),
  );
}
