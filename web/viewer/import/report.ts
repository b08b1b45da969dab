import type { ImportResult } from '../../../src/client/imports.ts';
import { count } from '../format.ts';

/** What became of one file. */
export interface Outcome {
  name: string;
  result?: ImportResult;
  refusal?: string;
  /** It lay in a folder, and is of another kind. */
  isSkipped?: boolean;
  /** It tells once more the turns of a transcript that was chosen with it. */
  isRepeat?: boolean;
  /** The service stopped answering. */
  brokeOff?: boolean;
}

const NOTES_SHOWN = 5;
/** The service lists the first warnings, and then only counts. */
const LEFT_OUT = /^(\d+) more warnings were left out\.$/;

function failureOf({ name, refusal, brokeOff }: Outcome): string | [] {
  if (refusal) return `${name} was not imported. ${refusal}`;
  if (!brokeOff) return [];
  return `The Debug Service stopped answering during ${name}, so only a part of it may be stored. Importing it again adds the rest.`;
}

function headline(outcomes: readonly Outcome[]): string | [] {
  const read = outcomes.filter(({ result }) => result);
  const imported = read.reduce((sum, { result }) => sum + (result?.imported ?? 0), 0);
  const source = read.length === 1 ? read[0]?.name : count(read.length, 'file');
  if (imported > 0) return `Imported ${count(imported, 'run')} from ${source}.`;
  if (read.some(({ result }) => result?.runIds.length)) return `The store had the runs of ${source} already.`;
  return read.length > 0 ? `No run was found in ${source}.` : [];
}

/** One notice for a whole import of `fileCount` files. */
export function reportOf(
  outcomes: readonly Outcome[],
  fileCount: number,
): { tone: 'plain' | 'warn' | 'bad'; text: string } {
  const failures = outcomes.flatMap(failureOf);
  const warnings: string[] = [];
  let unlisted = 0;
  for (const { name, result } of outcomes) {
    for (const { message } of result?.warnings ?? []) {
      const more = LEFT_OUT.exec(message)?.[1];
      if (more) unlisted += Number(more);
      else warnings.push(fileCount > 1 ? `${name}: ${message}` : message);
    }
  }
  const listed = (notes: string[], more: number, noun: string): string[] => {
    const hidden = more + Math.max(0, notes.length - NOTES_SHOWN);
    return [...notes.slice(0, NOTES_SHOWN), ...(hidden > 0 ? [`And ${count(hidden, `more ${noun}`)}.`] : [])];
  };
  const skipped = outcomes.filter(({ isSkipped }) => isSkipped).length;
  const repeats = outcomes.filter(({ isRepeat }) => isRepeat).length;
  const untried = fileCount - outcomes.length;
  const lines = [
    headline(outcomes),
    listed(failures, 0, 'refused file'),
    untried > 0 ? `Not tried: ${count(untried, 'file')}.` : [],
    skipped > 0 ? `Skipped ${count(skipped, 'file')} of another kind.` : [],
    repeats > 0 ? `Skipped ${count(repeats, 'file')} whose turns a transcript has.` : [],
    listed(warnings, unlisted, 'warning'),
  ];
  return { tone: failures.length > 0 ? 'bad' : warnings.length > 0 ? 'warn' : 'plain', text: lines.flat().join('\n') };
}
