import type { ImportResult } from '../client/import-result.ts';
import { type ExportOptions, exportRuns } from '../export/export-runs.ts';
import { importRuns } from '../import/import-runs.ts';
import { requireToken } from './caller.ts';
import type { AppContext } from './services.ts';

const MIB = 1024 * 1024;

/** Needs no token: an import gets ids of its own, and counts against a quota. */
export function importFile(
  { services: { store, settings } }: AppContext,
  source: AsyncIterable<Uint8Array> | Iterable<Uint8Array>,
): Promise<ImportResult> {
  return importRuns(store, source, { quotaBytes: settings.importQuotaMb * MIB });
}

/** Gives the file's lines. */
export function exportFile({ services, caller }: AppContext, options: ExportOptions): Promise<AsyncIterable<string>> {
  if (options.files) requireToken(caller, "Exporting a workspace's files");
  return exportRuns(services.store, options);
}
