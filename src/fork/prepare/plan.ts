import { lossIn } from '../../import/loss.ts';
import { UserError } from '../../model/errors.ts';
import type { ForkConfig, ModelMode, ToolPolicy } from '../../model/fork-config.ts';
import { isRecord, own } from '../../model/json.ts';
import type { DebugRun } from '../../model/run.ts';
import { ledgerOf } from '../../store/checkpoint-store.ts';
import { createPacer } from '../../util/pacer.ts';
import { canExecute, EVERY_TOOL, ruleFor } from '../policies.ts';
import { isImported } from '../subject.ts';
import { createToolIntercept } from '../tool-intercept.ts';
import { type Cut, type DueCall, descendantsOf, type RecordedCall, reusableCalls } from './cut.ts';
import type { EditedCut } from './edits.ts';

export interface PlannedCall {
  toolName: string;
  /** Absent for a call that the source asked for and never started. */
  recorded: RecordedCall | undefined;
  policy: ToolPolicy;
  executes: boolean;
  /** False where a live model or a script comes first, and may ask for something else. */
  certain: boolean;
}

/** What a fork would do, at most. */
export interface ForkPlan {
  calls: PlannedCall[];
  callsModel: boolean;
  executesTools: boolean;
  /** It asks the host for today's system prompt. */
  readsWorkspace: boolean;
  hasEffects: boolean;
  warnings: string[];
}

export const modeOf = (config: ForkConfig): ModelMode => config.modelOverride?.mode ?? 'live';

/** A call that the source left unanswered stays so in a replay, which then ends as the source did. */
export function staysUnanswered({ recorded, target, edited }: DueCall, config: ForkConfig): boolean {
  return !recorded?.after && !edited && ruleFor(config, target.toolName, target.args).policy === 'reuse_result';
}

/** A file can end before a call's own checkpoints, so an import's arguments are checked for marks of loss as well. */
export function hasLossyArgs({ recorded, edited, target }: DueCall, source: DebugRun): boolean {
  if (edited) return false;
  if ([recorded?.before, recorded?.after].some((checkpoint) => checkpoint?.lossy?.includes('args'))) return true;
  return isImported(source) && lossIn(target.args) !== undefined;
}

/** Walks the recording as the fork would, and runs nothing. Throws a UserError for a fork that cannot do as asked. */
export async function planFork(cut: Cut, edited: EditedCut, config: ForkConfig): Promise<ForkPlan> {
  const mode = modeOf(config);
  const { userMessage, systemPrompt } = config.edits ?? {};
  if (userMessage !== undefined && mode === 'captured' && cut.remaining.length === 0) {
    const problem = 'the recording has no answer to a new user message; use "live" or "auto"';
    throw new UserError('NOT_FORKABLE', `modelOverride.mode: ${problem}`, 'modelOverride.mode');
  }
  const intercept = createToolIntercept();
  intercept.registerFork('plan', config, ledgerOf(reusableCalls(cut)));
  const calls: PlannedCall[] = [];
  const pace = createPacer();
  let mayDiffer =
    edited.changesMessages || userMessage !== undefined || (systemPrompt?.source ?? 'recorded') !== 'recorded';
  let callsModel = false;
  const goesLive = (): boolean => mode === 'live' || (mode === 'auto' && mayDiffer);

  const check = async (due: DueCall): Promise<void> => {
    const { recorded, target } = due;
    const executes = (await intercept.check('plan', due.call.id, target.toolName, target.args)) === undefined;
    const isReused = intercept.groundsOf('plan', due.call.id)?.record !== undefined;
    mayDiffer ||= !isReused;
    if (!callsModel && executes && hasLossyArgs(due, cut.source)) throw lossyArgs(target.toolName);
    if (!callsModel && (executes || isReused)) refuseUnreachable(due, isReused, config);
    calls.push({ ...rowOf(target.toolName, target.args, recorded, config), executes, certain: !callsModel });
    // A script that runs again will likely make the calls that it made before.
    for (const nested of executes && recorded ? descendantsOf(recorded) : []) {
      const row = rowOf(nested.name, nested.first.args, nested, config);
      calls.push({ ...row, executes: row.policy === 're_execute', certain: false });
    }
  };

  for (const [n, batch] of [edited.pending, ...cut.remaining.map((turn) => turn.calls)].entries()) {
    if (n > 0) callsModel ||= goesLive();
    const left = mode === 'live' ? [] : batch.filter((due) => staysUnanswered(due, config));
    for (const due of batch) if (!left.includes(due)) await check(due);
    for (const due of left) {
      if (goesLive()) await check(due);
      else
        calls.push({
          ...rowOf(due.target.toolName, due.target.args, due.recorded, config),
          executes: false,
          certain: true,
        });
    }
    await pace();
  }
  const endsUnanswered =
    cut.remaining.length > 0
      ? cut.remaining.at(-1)?.calls.length !== 0
      : cut.owesModelCall || userMessage !== undefined;
  callsModel ||= endsUnanswered && goesLive();

  const executesTools = calls.some((call) => call.executes) || (callsModel && canExecute(config));
  const readsWorkspace = systemPrompt?.source === 'current';
  const warnings = warningsOf(cut, config, callsModel);
  return {
    calls,
    callsModel,
    executesTools,
    readsWorkspace,
    hasEffects: callsModel || executesTools || readsWorkspace,
    warnings,
  };
}

function rowOf(
  toolName: string,
  args: unknown,
  recorded: RecordedCall | undefined,
  config: ForkConfig,
): Omit<PlannedCall, 'executes' | 'certain'> {
  return { toolName, recorded, policy: ruleFor(config, toolName, args).policy };
}

function lossyArgs(toolName: string): UserError {
  const problem = `the arguments of a call to "${toolName}" were truncated or redacted, so it cannot be executed; reuse it, mock it or edit its arguments`;
  return new UserError('NOT_FORKABLE', `toolPolicyMap.${toolName}: ${problem}`, `toolPolicyMap.${toolName}`);
}

function refuseUnreachable(due: DueCall, isReused: boolean, config: ForkConfig): void {
  const { toolName } = due.target;
  if (!due.recorded) return;
  for (const { name, first } of descendantsOf(due.recorded)) {
    const isMocked = ruleFor(config, name, first.args).policy === 'mock_result';
    if (!isMocked && !(isReused && own(config.toolPolicyMap, name) === 're_execute')) continue;
    const remedy = isMocked ? `mock "${toolName}" as a whole` : `set "${toolName}" to re_execute too`;
    const problem = `"${name}" was called from inside "${toolName}", where this policy cannot reach it; ${remedy}`;
    throw new UserError('UNSUPPORTED', `toolPolicyMap.${name}: ${problem}`, `toolPolicyMap.${name}`);
  }
}

function warningsOf(cut: Cut, config: ForkConfig, callsModel: boolean): string[] {
  const catalogue = cut.tools.map((tool) => (isRecord(tool) ? tool.name : undefined));
  const known = new Set([EVERY_TOOL, ...catalogue, ...cut.toolSteps.map((step) => step.name)]);
  const mocked = [
    ...Object.keys(config.mockResults ?? {}),
    ...(config.mocks ?? []).filter((mock) => !mock.args).map((mock) => mock.tool),
  ];
  const named = new Set([
    ...Object.keys(config.toolPolicyMap ?? {}),
    ...mocked,
    ...(config.mocks ?? []).map((mock) => mock.tool),
  ]);
  const warnings = [...named]
    .filter((tool) => !known.has(tool))
    .map((tool) => `This run knows no tool named "${tool}", so that policy has no effect.`);
  for (const tool of mocked) {
    const { policy } = ruleFor(config, tool, {});
    if (tool !== EVERY_TOOL && policy !== 'mock_result')
      warnings.push(`The mock for "${tool}" is not used: its policy is ${policy}.`);
  }
  if (!callsModel && (modeOf(config) === 'live' || config.modelOverride?.ref !== undefined)) {
    warnings.push(
      modeOf(config) === 'live'
        ? 'No model call follows this checkpoint.'
        : 'The given model is not called: every output is replayed.',
    );
  }
  if (cut.source.status === 'running')
    warnings.push('The source is still running. The fork uses what is recorded so far.');
  if (cut.source.incomplete) warnings.push('Steps are missing from the recording.');
  return warnings;
}

/** What needs the token, and both ways out. */
export function describeEffects(plan: ForkPlan): string {
  const tools = [...new Set(plan.calls.filter((call) => call.executes).map((call) => call.toolName))];
  const effects = [
    ...(tools.length > 0
      ? [`really run ${tools.join(', ')}`]
      : plan.executesTools
        ? ['really run tools that the model asks for']
        : []),
    ...(plan.callsModel ? ['call a live model'] : []),
    ...(plan.readsWorkspace ? ["read today's system prompt"] : []),
  ];
  return (
    `This fork would ${effects.join(' and ')}. Send the token (the file .token in the store's folder) as "Authorization: Bearer <token>", ` +
    'or make a fork with no effects: a captured model, with each tool under reuse_result, mock_result or forbid_replay.'
  );
}
