import { existsSync } from 'node:fs';
import type { Context } from '../command.ts';
import { CliError, invalid } from '../errors.ts';
import { inputOf } from '../experiments/expect-options.ts';
import type { CheckCaseInput } from '../generated/graphql.ts';
import { importAll, printImportNotes } from '../importing/import-all.ts';
import { type FilterOptions, filterOf, isNarrowed } from '../options.ts';
import { findRun } from '../service/ids.ts';
import { listRuns } from '../service/runs.ts';
import { WARNING } from '../views/status.ts';
import type { Suite } from './suite.ts';

export const DEFAULT_LIMIT = 20;

export interface Choice {
  cases: CheckCaseInput[];
  /** Says that more runs fit than were picked. */
  cutShort?: string;
}

export interface ChoiceOptions extends FilterOptions {
  limit?: number;
  judge?: string;
  agent?: string;
  ignoreCalls?: boolean;
}

async function runsInFile(context: Context, path: string, agentId: string | undefined): Promise<string[]> {
  const files = await importAll(context, [path], (file) => !file.error && printImportNotes(context.err, file), {
    agentId,
  });
  const failed = files.find(({ error }) => error);
  if (failed) throw invalid(`${failed.path}: ${failed.error}`);
  for (const file of files.filter(({ skipped }) => skipped))
    context.err.block(`${file.path} holds no runs, and is not checked.`, WARNING);
  const runIds = files.flatMap((file) => file.runIds);
  if (runIds.length === 0) throw new CliError('NOT_FOUND', `There is no run to check in ${path}.`);
  return runIds;
}

async function runsNamed(context: Context, name: string, agentId: string | undefined): Promise<string[]> {
  const isPath = name === '-' || name.includes('.jsonl') || (name !== 'last' && existsSync(name));
  return isPath ? runsInFile(context, name, agentId) : [await findRun(context.service, name)];
}

export async function casesOfSuite(context: Context, suite: Suite, options: ChoiceOptions): Promise<Choice> {
  const cases: CheckCaseInput[] = [];
  for (const { name, run = '', file, expect: own, ignoreCalls } of suite.cases) {
    const runIds =
      file === undefined
        ? [await findRun(context.service, run)]
        : await runsInFile(context, file, options.agent ?? suite.agent);
    const expect = own.map((expectation) => inputOf(expectation, options.judge ?? suite.judge));
    // A case with expectations of its own is held to nothing else, unless it says so itself.
    const isJudgedAlone = own.length > 0 && ignoreCalls === undefined;
    const ignores = isJudgedAlone ? undefined : (options.ignoreCalls ?? ignoreCalls ?? suite.ignoreCalls);
    for (const runId of runIds) cases.push({ runId, name, expect, ignoreCalls: ignores });
  }
  return { cases };
}

export async function chooseRuns(context: Context, names: string[], options: ChoiceOptions): Promise<Choice> {
  const filter = filterOf({ ...options, agent: undefined, model: undefined });
  const isFiltered = isNarrowed(filter) || options.limit !== undefined;
  if (names.length > 0 === isFiltered) {
    throw invalid('Either name runs or files, or pick runs with options such as --since, --pinned or --limit.');
  }
  const runIds: string[] = [];
  let cutShort: string | undefined;
  for (const name of names) runIds.push(...(await runsNamed(context, name, options.agent)));
  if (isFiltered) {
    const limit = options.limit ?? DEFAULT_LIMIT;
    const { items, more } = await listRuns(context.service, { ...filter, mode: filter.mode ?? 'LIVE' }, limit);
    runIds.push(...items.map(({ id }) => id));
    if (more) cutShort = `More runs fit, and only the newest ${limit} are checked: raise --limit.`;
  }
  if (runIds.length === 0) throw new CliError('NOT_FOUND', 'There is no run to check.');
  return { cases: [...new Set(runIds)].map((runId) => ({ runId, ignoreCalls: options.ignoreCalls })), cutShort };
}
