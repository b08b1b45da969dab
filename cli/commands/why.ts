import type { Option } from 'commander';
import { shortId } from '../../src/client/short-id.ts';
import type { CommandSpec, Context } from '../command.ts';
import { invalid } from '../errors.ts';
import { type ExpectOptions, expectationsOf, expectOptions } from '../experiments/expect-options.ts';
import { launch, type StartOptions, startOptions } from '../experiments/follow.ts';
import { idOfStarted } from '../experiments/service.ts';
import { type TermOptions, termOptions, termsOf } from '../experiments/terms.ts';
import { type ReplayOptions, replayOptions } from '../forking/shared-options.ts';
import {
  type ExpectationInput,
  PlanBlameDocument,
  ReadFailureDocument,
  StartBlameDocument,
  type StartBlameInput,
} from '../generated/graphql.ts';
import { ask, isInteractive } from '../io.ts';
import { dim } from '../output/text.ts';
import { existing, findRun } from '../service/ids.ts';

export type SearchOptions = ExpectOptions & TermOptions & StartOptions & ReplayOptions;

const TRIAL_OPTIONS = ['model', 'agent', 'maxSteps', 'timeout'];

export const searchOptions = (): Option[] => [
  ...replayOptions().filter((option) => TRIAL_OPTIONS.includes(option.attributeName())),
  ...startOptions(),
  ...expectOptions(),
  ...termOptions(),
];

const demandsReply = ({ not, replyContains, replyEquals, replyMatches }: ExpectationInput): boolean =>
  !not && (replyContains ?? replyEquals ?? replyMatches) != null;

/** At a terminal, offers the user's correction as the sentence. */
async function offeredSentence({ io, err, flags }: Context, suggestion: string | null | undefined): Promise<string> {
  if (suggestion && isInteractive(io) && !flags.json) {
    err.block(suggestion, dim('Your next message suggests: '));
    if (/^(y(es)?)?$/i.test(await ask(io, 'Take that as what should have happened? [Y/n]'))) return suggestion;
  }
  const example = suggestion
    ? `Your next message suggests: ${suggestion}`
    : 'For example: "It should have asked before sending"';
  throw invalid(
    `Say what ought to have happened, in a sentence after the run or as with --expect-reply <text>.\n${example}`,
  );
}

/** Either can be left out. */
export function runAndSentence(args: string[]): [typed?: string, sentence?: string] {
  const [first, second] = args.filter((arg) => arg !== undefined);
  return second === undefined && /\s/.test(first ?? '') ? [undefined, first] : [first, second];
}

export async function searchInputOf(
  context: Context,
  args: string[],
  options: SearchOptions,
): Promise<StartBlameInput> {
  const { service, err } = context;
  const [typed = 'last', sentence] = runAndSentence(args);
  if (sentence?.trim() === '') throw invalid('The sentence is empty. Say what ought to have happened.');
  const expect = expectationsOf(options);
  const run = existing(
    (await service.request(ReadFailureDocument, { id: await findRun(service, typed) })).run,
    'The run',
  );
  // The reply of a run that delegated only says so. Any other expectation may be about the handing over itself.
  const isOfReply = sentence === undefined && expect.length > 0 && expect.every(demandsReply);
  if (run.answeredIn) {
    const next = isOfReply ? 'so that one is searched' : 'so name that one if the answer was wrong';
    err.block(`That run delegated. Its answer is in ${shortId(run.answeredIn.id)}, ${next}.`);
  }
  const rubric =
    sentence ?? (expect.length === 0 ? await offeredSentence(context, run.suggestedExpectation) : undefined);
  return {
    runId: (isOfReply && run.answeredIn?.id) || run.id,
    expect: rubric === undefined ? expect : [{ rubric, judge: options.judge }, ...expect],
    ...termsOf(options),
    model: { mode: 'LIVE', ref: options.model },
    agentId: options.agent,
    maxSteps: options.maxSteps,
    timeoutMs: options.timeout,
  };
}

export const why: CommandSpec<SearchOptions> = {
  usage: 'why [run] [sentence]',
  summary: 'Find the line, skill, tool, model or step that caused a failure',
  details:
    'The sentence says what should have happened, and a model judges by it. Tries likely changes on reruns with a live ' +
    'model, and confirms the one that helps. If none does, searches the steps and the context. It spends tokens, and ' +
    'no tool has a real effect. Exits with 1 if the search is inconclusive. Ctrl-C cancels it.',
  examples: [
    "ocdt why last 'It should have asked before sending'",
    'ocdt why last --expect-reply 1,284,000',
    "ocdt why 3f2a --expect-command 'npm test' --max-cost 2 --dry-run",
  ],
  options: searchOptions,
  async run(context, args, options) {
    const { service } = context;
    const input = await searchInputOf(context, args, options);
    const { plan } = await service.request(PlanBlameDocument, { input });
    return launch(context, options, plan, async (lookups) =>
      idOfStarted((await service.request(StartBlameDocument, { input: { ...input, lookups } })).started),
    );
  },
};
