import { count } from './amounts.ts';
import type { TypedDocument } from './client.ts';
import { ClientError } from './errors.ts';
import { HistoryImportDocument, type HistoryProgressFragment, ImportHistoryDocument } from './generated/graphql.ts';

/** What `POST /import` answers. */
export interface ImportResult {
  /** How many runs were added or grew. */
  imported: number;
  /** Every run that the file holds, oldest first, whether or not the store had it. A recorded turn has its recording's id. */
  runIds: string[];
  warnings: { line?: number; message: string }[];
}

export type HistoryProgress = HistoryProgressFragment;

const POLL_MS = 250;

/** Starts an import of the gateway's history, and follows it to its end. */
export async function followHistoryImport(
  request: <Result, Variables>(
    document: TypedDocument<Result, Variables>,
    variables: NoInfer<Variables>,
  ) => Promise<Result>,
  onProgress: (progress: HistoryProgress) => void,
): Promise<HistoryProgress> {
  const { historyImport, userErrors } = (await request(ImportHistoryDocument, {})).importHistory;
  const [refusal] = userErrors;
  if (refusal) throw new ClientError(refusal.code, refusal.message);
  let progress = historyImport;
  while (progress?.running) {
    onProgress(progress);
    await new Promise((resolve) => setTimeout(resolve, POLL_MS));
    progress = (await request(HistoryImportDocument, {})).historyImport;
  }
  if (progress) return progress;
  throw new ClientError('UNAVAILABLE', 'The service was restarted. Import the history again to complete it.');
}

export function describeHistoryImport(progress: HistoryProgress): string {
  const { importedTurnCount, knownTurnCount, doneCount, privateCount, failedCount } = progress;
  const read = doneCount - privateCount - failedCount;
  return [
    `Imported ${count(importedTurnCount, 'turn')} from ${count(read, 'session')}.`,
    knownTurnCount > 0 && `The store had ${count(knownTurnCount, 'turn')} already.`,
    privateCount > 0 && `Left out ${count(privateCount, 'excluded or hidden session')}.`,
    failedCount > 0 && `${count(failedCount, 'session')} could not be read.`,
  ]
    .filter(Boolean)
    .join(' ');
}
