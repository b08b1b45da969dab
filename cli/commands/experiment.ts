import { Option } from 'commander';
import { DEFAULT_REPEAT, MAX_TRIALS } from '../../src/client/experiments.ts';
import { splitPolicies } from '../../src/client/variants.ts';
import type { CommandSpec } from '../command.ts';
import { type ExpectOptions, expectationsOf, expectOptions } from '../experiments/expect-options.ts';
import { launch, type StartOptions, startOptions } from '../experiments/follow.ts';
import { idOfStarted } from '../experiments/service.ts';
import { type TermOptions, termOptions, termsOf } from '../experiments/terms.ts';
import { type EditOptions, editOptions, editsOf } from '../forking/edits.ts';
import { forkPointAt } from '../forking/run-fork.ts';
import {
  type FileOptions,
  fileEditsOf,
  fileOptions,
  type ReplayOptions,
  replayOptions,
} from '../forking/shared-options.ts';
import { textOf } from '../forking/values.ts';
import {
  type ForkEditsInput,
  PlanExperimentDocument,
  StartExperimentDocument,
  type StartExperimentInput,
  type VariantInput,
} from '../generated/graphql.ts';
import { repeatable, wholeNumber } from '../options.ts';
import { findTarget, type Target } from '../service/ids.ts';

interface ExperimentOptions
  extends ExpectOptions,
    TermOptions,
    StartOptions,
    EditOptions,
    FileOptions,
    Pick<ReplayOptions, 'agent' | 'maxSteps' | 'timeout'> {
  at?: string[];
  repeat?: number;
  model?: string[];
  systemPrompt?: string[];
  currentPrompt?: boolean;
  laterTurns?: number;
  baseline: boolean;
}

const TRIAL_OPTIONS = ['agent', 'maxSteps', 'timeout'];

/** Each model and each prompt is a variant, with all the edits in it. */
function variantsOf(
  options: ExperimentOptions,
  { userMessage, ...edits }: ForkEditsInput,
): Pick<StartExperimentInput, 'variants' | 'toolPolicies'> {
  const { model = [], systemPrompt = [], currentPrompt, baseline } = options;
  const alternatives: VariantInput[] = [
    ...model.map((ref): VariantInput => ({ label: ref, model: { mode: 'LIVE', ref } })),
    ...systemPrompt.map(
      (given, at): VariantInput => ({
        label: /^@[^@]/.test(given) ? given.slice(1).slice(-100) : `prompt ${at + 1}`,
        edits: { systemPrompt: { source: 'GIVEN', text: textOf(given) } },
      }),
    ),
    ...(currentPrompt ? [{ label: "today's prompt", edits: { systemPrompt: { source: 'CURRENT' as const } } }] : []),
  ];
  const isEdited = Object.values(edits).flat().some(Boolean);
  const { shared, changed: toolPolicies } = splitPolicies(
    termsOf(options).toolPolicies,
    alternatives.length > 0 || isEdited || userMessage != null,
  );
  if (alternatives.length === 0 && (isEdited || toolPolicies.length > 0))
    alternatives.push({ label: 'edited', toolPolicies });
  const changed = alternatives.map((variant) => ({ ...variant, edits: { ...edits, ...variant.edits } }));
  const asRecorded: VariantInput = { label: userMessage == null ? 'as recorded' : 'with the message' };
  const variants = [...(baseline || changed.length === 0 ? [asRecorded] : []), ...changed].map((variant) => ({
    ...variant,
    // A new message is the task, so every side gets it.
    edits: { ...variant.edits, userMessage },
    agentId: options.agent,
    maxSteps: options.maxSteps,
    timeoutMs: options.timeout,
    laterTurns: options.laterTurns,
  }));
  return { variants, toolPolicies: shared };
}

export const experiment: CommandSpec<ExperimentOptions> = {
  usage: 'experiment <run>',
  summary: 'Fork a run many times, and measure how often each variant passes',
  details:
    'Each --model and each prompt is a variant, with any edits in it. The run as recorded is the first. Tool ' +
    'options hold for all of them, unless a mock or --forbid is the only change. It spends tokens, and no tool has a real effect. Ctrl-C cancels it.',
  examples: [
    'ocdt experiment last --expect-reply 1,284,000 --repeat 20',
    'ocdt experiment last --expect-tool execute_sql --model openai/gpt-5 --current-prompt',
    "ocdt experiment 3f2a --at 1 --at 9 --expect-command 'npm test' --dry-run",
  ],
  options: () => [
    repeatable(
      '--at <checkpoint>',
      'a fork point, by index or id; left out, where the edits are, or the first model call',
    ),
    new Option('--repeat <count>', `trials of each variant at each fork point (default: ${DEFAULT_REPEAT})`).argParser(
      wholeNumber(1, MAX_TRIALS),
    ),
    repeatable('--model <provider/model>', 'a variant with this model'),
    repeatable('--system-prompt <text|@file>', 'a variant with this system prompt'),
    new Option('--current-prompt', "a variant with today's instruction files, skills, memory and tool descriptions"),
    new Option('--no-baseline', 'leave out the run as recorded'),
    new Option('--later-turns <count>', "go on through the session's following user messages").argParser(
      wholeNumber(1),
    ),
    ...replayOptions().filter((option) => TRIAL_OPTIONS.includes(option.attributeName())),
    ...startOptions(),
    ...expectOptions(),
    ...termOptions(),
    ...fileOptions(),
    ...editOptions(),
  ],
  async run(context, [typed = ''], options) {
    const { service } = context;
    const expect = expectationsOf(options);
    const targets: Target[] = [];
    for (const at of options.at ?? [undefined]) targets.push(await findTarget(service, typed, at));
    const runId = targets[0]?.runId ?? '';
    const forkPoints = targets.flatMap(({ checkpoint }) => checkpoint ?? []);
    const { edits, impliedForkPoint } = await editsOf(service, runId, forkPoints[0]?.index, options);
    if (forkPoints.length === 0) {
      forkPoints.push(await forkPointAt(service, runId, impliedForkPoint));
    }
    const input: StartExperimentInput = {
      checkpointIds: forkPoints.map(({ id }) => id),
      expect,
      repeat: options.repeat,
      ...termsOf(options),
      ...variantsOf(options, { ...edits, files: fileEditsOf(options) }),
    };
    const { plan } = await service.request(PlanExperimentDocument, { input });
    return launch(context, options, plan, async (lookups) =>
      idOfStarted((await service.request(StartExperimentDocument, { input: { ...input, lookups } })).started),
    );
  },
};
