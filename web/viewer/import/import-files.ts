import PQueue from 'p-queue';
import { ClientError, messageOf } from '../../../src/client/errors.ts';
import type { ImportResult } from '../../../src/client/imports.ts';
import { withoutCompanions } from '../../../src/client/openclaw-files.ts';
import { rest } from '../api.ts';
import { count } from '../format.ts';
import { noteChange } from '../queries.ts';
import { IMPORTED_LINK, runLink } from '../route.ts';
import { createStore } from '../store.ts';
import { keep } from '../tab-storage.ts';
import { notify } from '../ui/notices.tsx';
import { type Outcome, reportOf } from './report.ts';

export interface ChosenFile {
  file: File;
  /** The user chose only its folder, so it may well be of another kind. */
  inFolder: boolean;
}

export interface Progress {
  file: File;
  done: number;
  total: number;
  startedAt: number;
}

/** Where the tab keeps the ids of the runs in the latest import. */
export const IMPORTED_KEY = 'imported';

export const progress = createStore<Progress | undefined>(undefined);

async function send({ file, inFolder }: ChosenFile): Promise<Outcome> {
  const { name } = file;
  try {
    const init = { method: 'POST', headers: { 'content-type': 'application/octet-stream' }, body: file };
    return { name, result: (await (await rest('/import', init)).json()) as ImportResult };
  } catch (error) {
    const code = error instanceof ClientError ? error.code : 'UNREACHABLE';
    if (code === 'UNRECOGNIZED_FORMAT' && inFolder) return { name, isSkipped: true };
    return code === 'UNREACHABLE' ? { name, brokeOff: true } : { name, refusal: messageOf(error) };
  }
}

async function importNow(files: readonly ChosenFile[]): Promise<void> {
  const outcomes: Outcome[] = [];
  const startedAt = Date.now();
  // A folder's files were sorted out by their folder already.
  const wanted = new Set(withoutCompanions(files.flatMap(({ file, inFolder }) => (inFolder ? [] : file))));
  for (const chosen of files) {
    progress.set({ file: chosen.file, done: outcomes.length, total: files.length, startedAt });
    const outcome: Outcome =
      chosen.inFolder || wanted.has(chosen.file) ? await send(chosen) : { name: chosen.file.name, isRepeat: true };
    outcomes.push(outcome);
    if (outcome.brokeOff) break;
  }
  progress.set(undefined);
  noteChange();
  // Imported runs keep their own dates, so they could lie far down the list.
  const runIds = [...new Set(outcomes.flatMap(({ result }) => result?.runIds ?? []))];
  const [first] = runIds;
  if (runIds.length > 1) keep(IMPORTED_KEY, runIds);
  const link =
    runIds.length > 1
      ? { href: IMPORTED_LINK, label: `Show the ${count(runIds.length, 'run')}` }
      : first === undefined
        ? undefined
        : { href: runLink(first), label: 'Open the run' };
  notify({ ...reportOf(outcomes, files.length), link });
}

const imports = new PQueue({ concurrency: 1 });

/** Imports a file at a time, after any import that is under way. */
export function importFiles(files: readonly ChosenFile[]): void {
  if (files.length > 0) void imports.add(() => importNow(files));
}
