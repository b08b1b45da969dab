import { Option } from 'commander';
import { DEFAULT_REPEAT, MAX_TRIALS } from '../../src/experiments/running/request.ts';
import type { CommandSpec } from '../command.ts';
import { type BudgetOptions, budgetOf, budgetOptions } from '../experiments/budget-options.ts';
import { type ExpectOptions, expectationsOf, expectOptions } from '../experiments/expect-options.ts';
import { launch, type StartOptions, startOptions } from '../experiments/follow.ts';
import { idOfStarted } from '../experiments/service.ts';
import { type EditOptions, editOptions, editsOf } from '../forking/edits.ts';
import { type PolicyOptions, policiesOf, policyOptions } from '../forking/policies.ts';
import { firstModelCall, readSource } from '../forking/run-fork.ts';
import { type ReplayOptions, replayOptions } from '../forking/shared-options.ts';
import { textOf } from '../forking/values.ts';
import {
  type ForkEditsInput,
  PlanExperimentDocument,
  StartExperimentDocument,
  type StartExperimentInput,
  type VariantInput,
} from '../generated/graphql.ts';
import { repeatable, wholeNumber } from '../options.ts';
import { checkpointAt, findTarget, type Target } from '../service/ids.ts';

interface ExperimentOptions
  extends ExpectOptions,
    BudgetOptions,
    StartOptions,
    EditOptions,
    PolicyOptions,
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
const POLICY_OPTIONS = ['reuse', 'mock', 'mockError', 'forbid'] as const;

/** The edits and the tools' policies together make one variant. */
function editedVariant(options: ExperimentOptions, edits: ForkEditsInput): VariantInput[] {
  const { setResult, setArgs, setMessage, userMessage } = options;
  const changesTools = POLICY_OPTIONS.some((name) => options[name]);
  if (!changesTools && (setResult ?? setArgs ?? setMessage ?? userMessage) === undefined) return [];
  return [{ label: 'edited', edits, toolPolicies: policiesOf(options) }];
}

function variantsOf(options: ExperimentOptions, edits: ForkEditsInput): VariantInput[] {
  const { model = [], systemPrompt = [], currentPrompt, baseline } = options;
  const changed: VariantInput[] = [
    ...model.map((ref): VariantInput => ({ label: ref, model: { mode: 'LIVE', ref } })),
    ...systemPrompt.map(
      (given, at): VariantInput => ({
        label: /^@[^@]/.test(given) ? given.slice(1).slice(-100) : `prompt ${at + 1}`,
        edits: { systemPrompt: { source: 'GIVEN', text: textOf(given) } },
      }),
    ),
    ...(currentPrompt ? [{ label: "today's prompt", edits: { systemPrompt: { source: 'CURRENT' as const } } }] : []),
    ...editedVariant(options, edits),
  ];
  return [...(baseline || changed.length === 0 ? [{ label: 'as recorded' }] : []), ...changed].map((variant) => ({
    ...variant,
    agentId: options.agent,
    maxSteps: options.maxSteps,
    timeoutMs: options.timeout,
    laterTurns: options.laterTurns,
  }));
}

export const experiment: CommandSpec<ExperimentOptions> = {
  usage: 'experiment <run>',
  summary: 'Fork a run many times, and measure how often each variant passes',
  details:
    'Each --model and each prompt is a variant, and so are all edits and tool options together. The run as ' +
    'recorded is the first. It spends tokens, and no tool has a real effect. Ctrl-C cancels it.',
  examples: [
    'ocdt experiment last --expect-reply 1,284,000 --repeat 20',
    'ocdt experiment last --expect-tool execute_sql --model openai/gpt-5 --current-prompt',
    "ocdt experiment 3f2a --at 1 --at 9 --expect-command 'npm test' --dry-run",
  ],
  options: () => [
    repeatable('--at <checkpoint>', 'a cut, by index or id; left out, where the edits are, or the first model call'),
    new Option('--repeat <count>', `trials of each variant at each cut (default: ${DEFAULT_REPEAT})`).argParser(
      wholeNumber(1, MAX_TRIALS),
    ),
    repeatable('--model <provider/model>', 'a variant with this model'),
    repeatable('--system-prompt <text|@file>', 'a variant with this system prompt'),
    new Option('--current-prompt', "a variant with the one that the agent's workspace gives today"),
    new Option('--no-baseline', 'leave out the run as recorded'),
    new Option('--later-turns <count>', "go on through the session's following user messages").argParser(
      wholeNumber(1),
    ),
    ...replayOptions().filter((option) => TRIAL_OPTIONS.includes(option.attributeName())),
    ...startOptions(),
    ...expectOptions(),
    ...budgetOptions(),
    ...policyOptions().filter((option) => POLICY_OPTIONS.some((name) => name === option.attributeName())),
    ...editOptions(),
  ],
  async run(context, [typed = ''], options) {
    const { service } = context;
    const expect = expectationsOf(options);
    const targets: Target[] = [];
    for (const at of options.at ?? [undefined]) targets.push(await findTarget(service, typed, at));
    const runId = targets[0]?.runId ?? '';
    const cuts = targets.flatMap(({ checkpoint }) => checkpoint ?? []);
    const { edits, impliedCut } = await editsOf(service, runId, cuts[0]?.index, options);
    if (cuts.length === 0) {
      cuts.push(
        impliedCut === undefined
          ? firstModelCall(await readSource(service, runId))
          : await checkpointAt(service, runId, impliedCut),
      );
    }
    const input: StartExperimentInput = {
      checkpointIds: cuts.map(({ id }) => id),
      expect,
      // A new message asks something that the run as recorded was never asked, so the two cannot be compared.
      variants: variantsOf({ ...options, baseline: options.baseline && options.userMessage === undefined }, edits),
      repeat: options.repeat,
      budget: budgetOf(options),
    };
    const { plan } = await service.request(PlanExperimentDocument, { input });
    return launch(context, options, plan, async () =>
      idOfStarted((await service.request(StartExperimentDocument, { input })).started),
    );
  },
};
