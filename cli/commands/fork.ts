import { Option } from 'commander';
import { shortId } from '../../src/client/short-id.ts';
import { HOW_TO_AUTHORIZE } from '../advice.ts';
import type { CommandSpec, Context } from '../command.ts';
import { accepted, EXIT, type ExitCode } from '../errors.ts';
import { type EditOptions, editOptions, editsOf } from '../forking/edits.ts';
import { type PolicyOptions, policiesOf, policyOptions } from '../forking/policies.ts';
import { awaitFork, breakdownOf, firstModelCall, readSource, startFork } from '../forking/run-fork.ts';
import { type ReplayOptions, replayOptions, systemPromptOf } from '../forking/shared-options.ts';
import { type ForkRunInput, PlanDocument, type TimelineRowFragment } from '../generated/graphql.ts';
import { interruptible } from '../io.ts';
import { upper } from '../options.ts';
import { words } from '../output/format.ts';
import { bold, dim, joined, red } from '../output/text.ts';
import { readDiff } from '../service/diffs.ts';
import { checkpointAt, findTarget } from '../service/ids.ts';
import type { Service } from '../service/service.ts';
import { connectionReporter } from '../views/connection.ts';
import { printDiff } from '../views/diff.ts';
import { printPlan } from '../views/plan.ts';
import { statusLabel, WARNING } from '../views/status.ts';
import { printCheckpointRow } from '../views/timeline.ts';

interface ForkOptions extends ReplayOptions, PolicyOptions, EditOptions {
  at?: string;
  captured?: boolean;
  auto?: boolean;
  debugContext: boolean;
  dryRun?: boolean;
  detach?: boolean;
}

interface Request {
  sourceId: string;
  /** Such as "3f2a91c0 at 4". */
  place: string;
  input: ForkRunInput;
}

async function requestOf(service: Service, typed: string, options: ForkOptions): Promise<Request> {
  const [toolPolicies, systemPrompt] = [policiesOf(options), systemPromptOf(options)];
  const { runId, checkpoint: named } = await findTarget(service, typed, options.at);
  const { edits, impliedCut } = await editsOf(service, runId, named?.index, options);
  const cut =
    named ??
    (impliedCut === undefined
      ? firstModelCall(await readSource(service, runId))
      : await checkpointAt(service, runId, impliedCut));
  const input: ForkRunInput = {
    checkpointId: cut.id,
    model: { mode: options.captured ? 'CAPTURED' : options.auto ? 'AUTO' : 'LIVE', ref: options.model },
    toolPolicies,
    onMiss: upper(options.onMiss),
    edits: { ...edits, systemPrompt },
    debugContext: options.debugContext,
    agentId: options.agent,
    maxSteps: options.maxSteps,
    timeoutMs: options.timeout,
    promptVersion: options.label,
  };
  return { sourceId: runId, place: `${shortId(runId)} at ${cut.index}`, input };
}

async function follow(context: Context, { sourceId, place, input }: Request, signal: AbortSignal): Promise<ExitCode> {
  const { service, out, err, flags } = context;
  const forkId = await startFork(service, input);
  if (!flags.json) out.block([bold(forkId), dim(`  from ${place}, ${words(input.model?.mode ?? 'LIVE')} model`)]);
  const onCheckpoint = (checkpoint: TimelineRowFragment): void => {
    if (checkpoint.origin !== 'INHERITED') printCheckpointRow(out, checkpoint, { isFork: true });
  };
  const onConnectionChange = connectionReporter(err);
  const run = await awaitFork(service, forkId, { signal, onConnectionChange, ...(!flags.json && { onCheckpoint }) });
  const breakdown = breakdownOf(run);
  const diff = signal.aborted ? undefined : await readDiff(service, sourceId, forkId);
  if (flags.json) {
    out.json({ run, diff: diff ?? null });
  } else {
    out.block(joined([statusLabel(run.status), run.fork?.endReason && dim(words(run.fork.endReason))]));
    if (diff) out.line();
    if (diff) printDiff(out, diff);
    if (breakdown) err.block(breakdown, red('error: '));
  }
  return breakdown ? EXIT.error : EXIT.ok;
}

export const fork: CommandSpec<ForkOptions> = {
  usage: 'fork <run>',
  summary: 'Replay a run from a checkpoint, with changes',
  details:
    'Follows the fork, then prints its diff; Ctrl-C cancels it. The model is called live unless --captured or --auto ' +
    'is given. No tool really runs unless you ask for that. Any text or result can be given as @file.',
  examples: [
    'ocdt fork last --captured',
    `ocdt fork last --auto --mock 'execute_sql={"rows":[{"revenue":1284000}]}'`,
    'ocdt fork 3f2a --at 5 --model openai/gpt-5 --execute read --dry-run',
    'ocdt fork last --user-message "Are you sure?"',
  ],
  options: () => [
    new Option('--at <checkpoint>', 'its index or id; left out, where the edits are, or else the first model call'),
    new Option('--captured', 'replay the recorded model outputs').conflicts('auto'),
    new Option('--auto', 'replay them until the context differs, then call the model'),
    ...replayOptions(),
    new Option('--no-debug-context', 'do not tell the model that this is a replay'),
    new Option('--dry-run', 'only say what the fork would do').conflicts('detach'),
    new Option('--detach', "start it, print the fork's id and leave"),
    ...policyOptions(),
    ...editOptions(),
  ],
  async run(context, [typed = ''], options) {
    const { service, out, err, flags, io } = context;
    const request = await requestOf(service, typed, options);
    const { forkPlan: plan, authorized } = await service.request(PlanDocument, { input: request.input });
    for (const warning of plan.warnings) err.block(warning, WARNING);
    accepted(plan);
    if (options.dryRun) {
      if (flags.json) return void out.json({ checkpointId: request.input.checkpointId, authorized, ...plan });
      out.block([bold('Dry run'), dim(`  from ${request.place}`)]);
      printPlan(out, plan);
      if (plan.needsToken && !authorized) err.block(`There is no token to send. ${HOW_TO_AUTHORIZE}`, WARNING);
      return;
    }
    if (!options.detach) return interruptible(io, (signal) => follow(context, request, signal));
    const id = await startFork(service, request.input);
    if (flags.json) out.json({ run: { id } });
    else out.line(id);
  },
};
