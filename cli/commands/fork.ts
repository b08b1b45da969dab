import { Option } from 'commander';
import { shortId } from '../../src/client/short-id.ts';
import { HOW_TO_AUTHORIZE } from '../advice.ts';
import type { CommandSpec, Context } from '../command.ts';
import { changeEachRun } from '../each-run.ts';
import { accepted, CliError, EXIT, type ExitCode } from '../errors.ts';
import { type EditOptions, editOptions, editsOf } from '../forking/edits.ts';
import { type LookupOptions, lookupOptions, lookupsOf, offerLookups } from '../forking/lookups.ts';
import { type PolicyOptions, policiesOf, policyOptions } from '../forking/policies.ts';
import { awaitFork, breakdownOf, forkPointAt, readPlan, startFork } from '../forking/run-fork.ts';
import { fileEditsOf, type ReplayOptions, replayOptions, systemPromptOf } from '../forking/shared-options.ts';
import {
  CancelDocument,
  CarriedIntoDocument,
  type ForkRunInput,
  type PlanQuery,
  type RunDetailsFragment,
  type TimelineRowFragment,
} from '../generated/graphql.ts';
import { confirm, interruptible, isInteractive } from '../io.ts';
import { upper, wholeNumber } from '../options.ts';
import { words } from '../output/format.ts';
import { bold, dim, joined, red } from '../output/text.ts';
import { readDiff } from '../service/diffs.ts';
import { findTarget } from '../service/ids.ts';
import type { Service } from '../service/service.ts';
import { printDiff } from '../views/diff.ts';
import { printPlan } from '../views/plan.ts';
import { connectionReporter, statusLabel, WAITING, WARNING } from '../views/status.ts';
import { printCheckpointRow } from '../views/timeline.ts';

interface ForkOptions extends ReplayOptions, PolicyOptions, LookupOptions, EditOptions {
  at?: string;
  captured?: boolean;
  auto?: boolean;
  debugContext: boolean;
  laterTurns?: number;
  intoParent?: boolean;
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
  const { edits, impliedForkPoint } = await editsOf(service, runId, named?.index, options);
  const forkPoint = named ?? (await forkPointAt(service, runId, impliedForkPoint));
  const input: ForkRunInput = {
    checkpointId: forkPoint.id,
    model: { mode: options.captured ? 'CAPTURED' : options.auto ? 'AUTO' : 'LIVE', ref: options.model },
    toolPolicies,
    onMiss: upper(options.onMiss),
    lookups: lookupsOf(options),
    edits: { ...edits, systemPrompt, files: fileEditsOf(options) },
    laterTurns: options.laterTurns,
    intoParent: options.intoParent,
    debugContext: options.debugContext,
    agentId: options.agent,
    maxSteps: options.maxSteps,
    timeoutMs: options.timeout,
    promptVersion: options.label,
  };
  return { sourceId: runId, place: `${shortId(runId)} at ${forkPoint.index}`, input };
}

interface Followed {
  run: RunDetailsFragment;
  diff: Awaited<ReturnType<typeof readDiff>> | null;
}

/** Prints a fork's steps as they come, then its ending and its diff. */
async function show(context: Context, sourceId: string, forkId: string, signal: AbortSignal): Promise<Followed> {
  const { service, out, err, flags } = context;
  const onCheckpoint = (checkpoint: TimelineRowFragment): void => {
    if (checkpoint.origin !== 'INHERITED') printCheckpointRow(out, checkpoint, { isFork: true });
  };
  const run = await awaitFork(service, forkId, {
    signal,
    onConnectionChange: connectionReporter(err),
    onWaiting: (what) => err.block(what, WAITING),
    ...(!flags.json && { onCheckpoint }),
  });
  const diff = signal.aborted ? null : await readDiff(service, sourceId, forkId);
  if (flags.json) return { run, diff };
  out.block(joined([statusLabel(run.status), run.fork?.endReason && dim(words(run.fork.endReason))]));
  if (diff) out.line();
  if (diff) printDiff(out, diff);
  const breakdown = breakdownOf(run);
  if (breakdown) err.block(breakdown, red('error: '));
  return { run, diff };
}

async function follow(context: Context, { sourceId, place, input }: Request, signal: AbortSignal): Promise<ExitCode> {
  const { service, out, flags } = context;
  const id = await startFork(service, input);
  if (!flags.json) out.block([bold(id), dim(`  from ${place}, ${words(input.model?.mode ?? 'LIVE')} model`)]);
  const own = await show(context, sourceId, id, signal);
  const carried = input.intoParent ? (await service.request(CarriedIntoDocument, { id })).run?.fork?.carriedInto : null;
  let parent: Followed | undefined;
  if (carried?.parent) {
    if (!flags.json) out.line();
    if (!flags.json)
      out.block([bold(carried.id), dim(`  the parent's run ${shortId(carried.parent.id)}, with that answer`)]);
    parent = await show(context, carried.parent.id, carried.id, signal);
  }
  if (flags.json) out.json({ ...own, ...(parent && { carriedInto: parent }) });
  return breakdownOf((parent ?? own).run) ? EXIT.error : EXIT.ok;
}

/** A misspelt `--forbid` beside `--execute '*'` would run the very tool that it was meant to stop. */
async function confirmUnknownForbids(
  { io, err }: Context,
  input: ForkRunInput,
  plan: PlanQuery['forkPlan'],
): Promise<void> {
  const forbidsUnknown = [input.toolPolicies ?? []]
    .flat()
    .some(({ tool, policy }) => policy === 'FORBID_REPLAY' && plan.unknownTools.includes(tool));
  const executesAll = [input.toolPolicies ?? []]
    .flat()
    .some(({ tool, policy }) => tool === '*' && policy === 'RE_EXECUTE');
  if (!forbidsUnknown || !executesAll || !plan.executesTools || !isInteractive(io)) return;
  err.block(`These can really run: ${plan.executableTools.join(', ')}.`, WARNING);
  if (!(await confirm(io, 'A --forbid names no known tool. Execute the rest all the same?'))) {
    throw new CliError('CANCELLED', 'Nothing was started.');
  }
}

export const fork: CommandSpec<ForkOptions> = {
  usage: 'fork <run>',
  summary: 'Replay a run from a checkpoint, with changes',
  details:
    'Follows the fork, then prints its diff; Ctrl-C cancels it. The model is called live unless --captured or --auto ' +
    'is given. No tool runs outside a private copy unless you ask for that. Any text or result can be given as @file.',
  examples: [
    'ocdt fork last --captured',
    `ocdt fork last --auto --mock 'execute_sql={"rows":[{"revenue":1284000}]}'`,
    'ocdt fork 3f2a --at 5 --model openai/gpt-5 --execute read --dry-run',
    `ocdt fork last --isolate --reuse 'exec{"command":"curl *"}'`,
    'ocdt fork last --user-message "Are you sure?"',
  ],
  options: () => [
    new Option('--at <checkpoint>', 'its index or id; left out, where the edits are, or else the first model call'),
    new Option('--captured', 'replay the recorded model outputs').conflicts('auto'),
    new Option('--auto', 'replay them until the context differs, then call the model'),
    ...replayOptions(),
    new Option('--later-turns <count>', "go on through the session's following user messages").argParser(
      wholeNumber(0),
    ),
    new Option('--into-parent', "for a sub-agent: then fork the parent's run with the new answer"),
    new Option('--no-debug-context', 'do not tell the model that this is a replay'),
    new Option('--dry-run', 'only say what the fork would do').conflicts('detach'),
    new Option('--detach', "start it, print the fork's id and leave"),
    ...policyOptions(),
    ...lookupOptions(),
    ...editOptions(),
  ],
  async run(context, [typed = ''], options) {
    const { service, out, err, flags, io } = context;
    const request = await requestOf(service, typed, options);
    const { forkPlan: plan, authorized } = await readPlan(service, request.input, options.dryRun === true);
    for (const warning of plan.warnings) err.block(warning, WARNING);
    accepted(plan);
    if (options.dryRun) {
      if (flags.json) return void out.json({ checkpointId: request.input.checkpointId, authorized, ...plan });
      out.block([bold('Dry run'), dim(`  from ${request.place}`)]);
      printPlan(out, plan);
      if (plan.needsToken && !authorized) err.block(`There is no token to send. ${HOW_TO_AUTHORIZE}`, WARNING);
      return;
    }
    await confirmUnknownForbids(context, request.input, plan);
    request.input.lookups = await offerLookups(context, plan, lookupsOf(options));
    if (!options.detach) return interruptible(io, (signal) => follow(context, request, signal));
    const id = await startFork(service, request.input);
    if (flags.json) out.json({ run: { id } });
    else out.line(id);
  },
};

export const cancel: CommandSpec<object> = {
  usage: 'cancel <forks...>',
  summary: 'Stop running forks',
  examples: ['ocdt cancel fork-7b1e'],
  run: (context, typed) =>
    changeEachRun(
      context,
      typed,
      'Cancelled',
      async (runId) => (await context.service.request(CancelDocument, { runId })).cancelFork,
    ),
};
