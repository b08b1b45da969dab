import type { CommandSpec } from '../command.ts';
import { invalid } from '../errors.ts';
import { type ExpectOptions, expectationsOf, expectOptions } from '../experiments/expect-options.ts';
import { launch, type StartOptions, startOptions } from '../experiments/follow.ts';
import { idOfStarted } from '../experiments/service.ts';
import { type TermOptions, termOptions, termsOf } from '../experiments/terms.ts';
import { type ReplayOptions, replayOptions } from '../forking/shared-options.ts';
import { PlanBlameDocument, StartBlameDocument, type StartBlameInput } from '../generated/graphql.ts';
import { findRun } from '../service/ids.ts';

type WhyOptions = ExpectOptions & TermOptions & StartOptions & ReplayOptions;

const TRIAL_OPTIONS = ['model', 'agent', 'maxSteps', 'timeout'];

export const why: CommandSpec<WhyOptions> = {
  usage: 'why [run]',
  summary: 'Find the step, or the line of the prompt, that caused a failure',
  details:
    'Runs the run again from chosen steps, with a live model, until one step stands out. If it fails from ' +
    'everywhere, blanks parts of its context instead. It spends tokens, and no tool has a real effect. ' +
    'Exits with 1 if the search is inconclusive. Ctrl-C cancels it.',
  examples: [
    'ocdt why last --expect-reply 1,284,000',
    "ocdt why 3f2a --expect-command 'npm test' --max-cost 2",
    "ocdt why last --expect-rubric 'It asks before it deletes anything' --dry-run",
  ],
  options: () => [
    ...replayOptions().filter((option) => TRIAL_OPTIONS.includes(option.attributeName())),
    ...startOptions(),
    ...expectOptions(),
    ...termOptions(),
  ],
  async run(context, [typed = 'last'], options) {
    const { service } = context;
    const expect = expectationsOf(options);
    if (expect.length === 0) throw invalid('Say what ought to have happened, as with --expect-reply <text>.');
    const input: StartBlameInput = {
      runId: await findRun(service, typed),
      expect,
      ...termsOf(options),
      model: { mode: 'LIVE', ref: options.model },
      agentId: options.agent,
      maxSteps: options.maxSteps,
      timeoutMs: options.timeout,
    };
    const { plan } = await service.request(PlanBlameDocument, { input });
    return launch(context, options, plan, async (lookups) =>
      idOfStarted((await service.request(StartBlameDocument, { input: { ...input, lookups } })).started),
    );
  },
};
