import { someOf } from '../../client/wording.ts';
import { withoutMcpPrefix } from '../../model/claude-code.ts';
import { isRecord } from '../../model/json.ts';
import { matchesPattern } from '../../model/patterns.ts';
import { rerunCaveat } from '../../model/runtimes.ts';
import type { Workspaces } from '../../workspace/workspaces.ts';
import { EVERY_TOOL, mockedTools, ruleFor } from '../policies.ts';
import type { ForkPlan } from './plan.ts';
import type { PreparedFork } from './prepare.ts';

const LISTED = 5;

const listed = (names: readonly string[]): string => someOf(names, LISTED);

/** The tools that the run was offered, or called. */
export function knownTools({ turns, subject }: PreparedFork): string[] {
  const names = turns.flatMap(({ tools, toolSteps }) => [
    ...tools.flatMap((tool) => (isRecord(tool) && typeof tool.name === 'string' ? withoutMcpPrefix(tool.name) : [])),
    ...toolSteps.map((step) => step.name),
  ]);
  return [...new Set([...names, ...subject.toolNames])];
}

/** The names and patterns in the fork's policies that fit no tool of the run. */
export function unknownTools(fork: PreparedFork): string[] {
  const { config } = fork;
  const known = knownTools(fork);
  const named = new Set([
    ...Object.keys({ ...config.toolPolicyMap, ...config.mockResults }),
    ...[...(config.mocks ?? []), ...(config.rules ?? [])].map(({ tool }) => tool),
  ]);
  return [...named].filter((tool) => tool !== EVERY_TOOL && !known.some((name) => matchesPattern(tool, name)));
}

/** What looks unintended, or limits what the fork can tell. */
export function warningsOf(fork: PreparedFork, plan: ForkPlan): string[] {
  const { config, mode, forkPoint, turns, isolation, files, subject } = fork;
  const warnings = unknownTools(fork).map(
    (tool) => `This run knows no tool named "${tool}", so that policy has no effect.`,
  );
  for (const tool of mockedTools(config)) {
    const { policy } = ruleFor(config, tool, {});
    if (tool !== EVERY_TOOL && policy !== 'mock_result') {
      warnings.push(`The mock for "${tool}" is not used: its policy is ${policy}.`);
    }
  }
  if (subject.rerunFrom !== undefined) warnings.push(rerunCaveat('This fork will run', subject.rerunFrom));
  if (!plan.callsModel && mode === 'live') warnings.push('No model call follows this checkpoint.');
  else if (!plan.callsModel && config.modelOverride?.ref !== undefined) {
    warnings.push('The given model is not called: every output is replayed.');
  }

  const certain = plan.calls.filter((call) => call.certain);
  const misses = certain.filter((call) => call.misses && !call.executes);
  for (const [tool, calls] of Map.groupBy(misses, (call) => call.toolName)) {
    // Under `isolate` already, a miss means that the copy cannot run it.
    const canIsolate = files && calls.some(({ isolable, policy }) => isolable && policy !== 'isolate');
    const remedy = canIsolate ? 'Isolate, mock or execute it.' : 'Mock or execute it.';
    warnings.push(`A call to "${tool}" will be a miss: no recorded result has its arguments. ${remedy}`);
  }
  const stale = [...new Set(certain.filter((call) => call.stale).map((call) => call.toolName))];
  if (stale.length > 0)
    warnings.push(`Reused results of ${listed(stale)} will be stale, so the ending may not be true.`);
  warnings.push(...new Set(plan.calls.flatMap((call) => call.refusal ?? [])));

  if (isolation?.shell !== undefined)
    warnings.push(`The shell cannot be isolated, so its results are reused: ${isolation.shell}`);
  if (isolation && files?.inexact !== undefined)
    warnings.push(`The files at the fork point are not exact: ${files.inexact}`);
  if (turns.length - 1 < (config.laterTurns ?? 0)) {
    warnings.push(`The session has ${turns.length - 1} later turns, of the ${config.laterTurns} that were asked for.`);
  }
  if (turns.some(({ source }) => source.status === 'running')) {
    warnings.push('The source is still running. The fork uses what is recorded so far.');
  }
  if (forkPoint.source.incomplete) warnings.push('Steps are missing from the recording.');
  return warnings;
}

/** How today's workspace bears on the fork. File names are given only to a caller who may read the files. */
export async function workspaceWarningsOf(
  workspaces: Workspaces | undefined,
  { files, subject }: PreparedFork,
  plan: ForkPlan,
  mayReadFiles: boolean,
): Promise<string[]> {
  const { workspaceDir } = subject.facts;
  if (!workspaces || !files || workspaceDir === undefined) return [];
  const named = (paths: string[]): string => (mayReadFiles ? `: ${listed(paths)}` : '');
  const changes = plan.executableTools.length > 0 ? await workspaces.changedSince(files, workspaceDir) : undefined;
  const changed = changes?.map(({ path }) => path) ?? [];
  const fromToday = plan.isolatesTools ? await workspaces.takenFromToday(files, workspaceDir) : [];
  const canIsolate = !plan.isolatesTools && plan.calls.some(({ executes, isolable }) => executes && isolable);
  return [
    changed.length > 0 &&
      `Executed tools act on the real workspace, which has changed since the fork point${named(changed)}.${canIsolate ? ' Isolate them to use the files as they were.' : ''}`,
    fromToday.length > 0 && `What was not recorded comes from today's workspace${named(fromToday)}.`,
  ].filter((warning) => warning !== false);
}
