import { MIB } from '../client/amounts.ts';
import type { ImportResult } from '../client/imports.ts';
import { type ExportOptions, exportRuns } from '../export/export-runs.ts';
import type { AgentHome } from '../import/format.ts';
import type { HistoryProgress } from '../import/history.ts';
import { importRuns } from '../import/import-runs.ts';
import { UserError, validate } from '../model/errors.ts';
import { caseRequestSchema, makeCase, type SuiteCase } from '../suites/make-case.ts';
import { requireToken } from './caller.ts';
import type { AppContext } from './services.ts';

/** Needs no token: an import gets ids of its own, and counts against a quota. Even for `agentId`, it runs nothing. */
export function importFile(
  { services: { store, settings, host } }: AppContext,
  source: AsyncIterable<Uint8Array> | Iterable<Uint8Array>,
  agentId?: string,
): Promise<ImportResult> {
  const findHome = async (): Promise<AgentHome | undefined> => {
    const workspaceDir = agentId === undefined ? undefined : await host.tools?.workspaceOf?.(agentId);
    return agentId === undefined || workspaceDir === undefined ? undefined : { agentId, workspaceDir };
  };
  return importRuns(store, source, { quotaBytes: settings.importQuotaMb * MIB, findHome });
}

/** Unlike a file, the history is not the caller's own to give, so this needs the token. */
export function importHistory({ services: { history }, caller }: AppContext): HistoryProgress {
  requireToken(caller, "Importing the gateway's history");
  if (history) return history.start();
  throw new UserError('UNAVAILABLE', 'This service has no gateway, so it has no history. Import files instead.');
}

export const historyProgress = ({ services }: AppContext): HistoryProgress | undefined => services.history?.progress;

/** Gives the file's lines. */
export function exportFile({ services, caller }: AppContext, options: ExportOptions): Promise<AsyncIterable<string>> {
  if (options.files) requireToken(caller, "Exporting a workspace's files");
  return exportRuns(services.store, options);
}

export function suiteCaseOf({ services, caller, gone }: AppContext, input: unknown): Promise<SuiteCase> {
  requireToken(caller, "Making a case, which holds a workspace's files,");
  const { store, workspaces, host } = services;
  return makeCase(
    { store, workspaces, describeCall: host.describeCall },
    validate(caseRequestSchema, input, 'input'),
    gone,
  );
}
