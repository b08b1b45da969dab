import { findingsOf } from '../../src/findings/find.ts';
import { readTurn } from '../../src/sessions/turn.ts';
import { answers, asks, call, importer, transcript } from '../import/files.ts';

let serial = 0;

/** One output with one call, and its result. */
export function uses(tool, args, text = 'ok', more = {}) {
  serial += 1;
  return [asks([call(`c${serial}`, tool, args)]), answers(`c${serial}`, text, { toolName: tool, ...more })];
}

export const exits = (command, exitCode, text = 'output') =>
  uses('exec', { command }, text, { details: { status: 'completed', exitCode } });

export const repeated = (amount, make) => Array.from({ length: amount }, (_, n) => make(n)).flat();

/** Imports a file, and gives the findings of each of its runs. */
export async function findingsOfFile(file) {
  const { store, loadRuns } = await importer();
  const runs = await loadRuns(file);
  return Promise.all(runs.map(async ({ run }) => findingsOf(await readTurn(store.reader, run))));
}

/** The messages of the findings in a session's last turn. */
export async function found(...rows) {
  return (await findingsOfFile(transcript(rows.flat()))).at(-1).map(({ message }) => message);
}
