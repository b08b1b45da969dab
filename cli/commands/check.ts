import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { InvalidArgumentError, Option } from 'commander';
import { MAX_TRIALS } from '../../src/client/experiments.ts';
import { type ChoiceOptions, casesOfSuite, chooseRuns, DEFAULT_LIMIT } from '../checking/choose.ts';
import { junitReport } from '../checking/junit.ts';
import { isSuiteFile, readSuite, type Suite } from '../checking/suite.ts';
import { verdictsOf } from '../checking/verdict.ts';
import type { CommandSpec } from '../command.ts';
import { EXIT, fileError, invalid } from '../errors.ts';
import { type ExpectOptions, expectationsOf, expectOptions, inputOf } from '../experiments/expect-options.ts';
import { exitCodeOf, follow } from '../experiments/follow.ts';
import { printEstimate, printReport, printSpend } from '../experiments/report.ts';
import { granted, idOfStarted } from '../experiments/service.ts';
import { type TermOptions, termOptions, termsOf } from '../experiments/terms.ts';
import { lookupsOf, offerLookups } from '../forking/lookups.ts';
import { fileEditsOf, type ReplayOptions, replayOptions, systemPromptOf } from '../forking/shared-options.ts';
import { PlanCheckDocument, StartCheckDocument, type StartCheckInput } from '../generated/graphql.ts';
import { interruptible } from '../io.ts';
import { filterOf, filterOptions, isNarrowed, limitOption, wholeNumber } from '../options.ts';
import { existing } from '../service/ids.ts';
import type { Service } from '../service/service.ts';
import { WARNING } from '../views/status.ts';

interface CheckOptions extends ReplayOptions, ChoiceOptions, ExpectOptions, TermOptions {
  jobs?: number;
  junit?: string;
  repeat?: number;
  minPassRate?: number;
  control: boolean;
  dryRun?: boolean;
}

const BUSY_PAUSE_MS = 500;

function share(text: string): number {
  if (/^[\d.]+$/.test(text) && Number(text) > 0 && Number(text) <= 1) return Number(text);
  throw new InvalidArgumentError('Give a share above 0 and up to 1, such as 0.8.');
}

function suiteIn(names: string[], options: CheckOptions): Suite | undefined {
  const path = names.find(isSuiteFile);
  if (path === undefined) return undefined;
  const picksRuns =
    options.limit !== undefined || isNarrowed(filterOf({ ...options, agent: undefined, model: undefined }));
  if (names.length > 1 || picksRuns) throw invalid('A suite file names its own runs, so give it alone.');
  return readSuite(path);
}

/** A flag wins over the suite. */
function settingsOf(options: CheckOptions, suite: Suite | undefined): StartCheckInput {
  const { systemPrompt: inSuite = 'current', ...defaults } = suite ?? ({} as Partial<Suite>);
  const systemPrompt =
    systemPromptOf(options) ??
    systemPromptOf({
      systemPrompt: typeof inSuite === 'object' ? `@${inSuite.file}` : undefined,
      currentPrompt: inSuite === 'current',
      recordedPrompt: inSuite === 'recorded',
    });
  const ofSuite = (defaults.expect ?? []).map((expectation) => inputOf(expectation, options.judge ?? defaults.judge));
  return {
    expect: [...expectationsOf(options), ...ofSuite],
    model: { mode: 'LIVE', ref: options.model ?? defaults.model },
    edits: { systemPrompt, files: fileEditsOf(options) },
    agentId: options.agent ?? defaults.agent,
    maxSteps: options.maxSteps,
    timeoutMs: options.timeout,
    promptVersion: options.label,
    repeat: options.repeat ?? defaults.repeat,
    minPassRate: options.minPassRate ?? defaults.minPassRate,
    control: options.control,
    runsAtOnce: options.jobs,
    ...termsOf(options),
    lookups: lookupsOf(options) ?? defaults.lookups,
  };
}

/** Other experiments hold their places for a bounded time, so one comes free. */
async function startWhenFree(service: Service, input: StartCheckInput, signal: AbortSignal): Promise<string> {
  for (; ; await sleep(BUSY_PAUSE_MS)) {
    const { started } = await service.request(StartCheckDocument, { input });
    if (started.userErrors[0]?.code !== 'BUSY' || signal.aborted) return idOfStarted(started);
  }
}

function writeReport(path: string, report: string): void {
  try {
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, report);
  } catch (error) {
    throw fileError('write', path, error);
  }
}

export const check: CommandSpec<CheckOptions> = {
  usage: 'check [runs-or-files...]',
  summary: 'Replay runs under a new prompt or model, as a test suite',
  details:
    "Forks each run from its first model call, with a live model and today's system prompt. No tool has a real " +
    'effect. Exits with 1 if an expectation is missed, or if a status, a tool call, an argument or what the reply ' +
    'says changed by more than noise; and with 2 if it cannot tell. A .yaml file is a suite.',
  examples: [
    'ocdt check --pinned',
    'ocdt check --since 7d --model openai/gpt-5 --recorded-prompt',
    'ocdt check last --repeat 5 --expect-reply 1,284,000',
    'ocdt check suite.yaml --junit report.xml',
  ],
  options: () => [
    ...replayOptions(),
    new Option('--repeat <count>', 'first trials of each run (default: 3, unless one settles it)').argParser(
      wholeNumber(1, MAX_TRIALS),
    ),
    new Option('--min-pass-rate <share>', 'of the trials that must meet the expectations (default: 1)').argParser(
      share,
    ),
    new Option('--no-control', 'call every difference a change, without weighing it against the recorded prompt'),
    new Option('--ignore-calls', 'let tool calls and the reply change: only the status and the expectations count'),
    new Option('--junit <file>', 'write a JUnit XML report'),
    new Option('-j, --jobs <count>', 'runs to check at once (default: 4)').argParser(wholeNumber(1, 64)),
    new Option('--dry-run', 'only estimate what it would take'),
    limitOption(`the most runs to pick, newest first (default: ${DEFAULT_LIMIT})`).helpGroup('Which runs:'),
    ...filterOptions('agent', 'model'),
    ...expectOptions(),
    ...termOptions('Budget (for the whole check; a default counts once for each run):'),
  ],
  async run(context, names, options) {
    const { service, out, err, flags, io } = context;
    const suite = suiteIn(names, options);
    const settings = settingsOf(options, suite);
    const { cases, cutShort } = await (suite
      ? casesOfSuite(context, suite, options)
      : chooseRuns(context, names, options));
    if (cutShort) err.block(cutShort, WARNING);
    const input = { ...settings, cases };
    const { plan } = await service.request(PlanCheckDocument, { input });
    const estimate = existing(granted(plan).estimate, 'The run');
    if (options.dryRun) {
      if (flags.json) out.json({ runIds: cases.map(({ runId }) => runId), ...estimate });
      else printEstimate(out, estimate);
      return estimate.passedOver.some(({ isError }) => isError) ? EXIT.error : EXIT.ok;
    }
    printEstimate(err, { ...estimate, passedOver: [] });
    input.lookups = await offerLookups(context, estimate, input.lookups ? [input.lookups].flat() : undefined);
    err.line();
    const report = await interruptible(io, async (signal) =>
      follow(context, await startWhenFree(service, input, signal), signal),
    );
    const verdicts = verdictsOf(report);
    if (flags.json) {
      out.json(verdicts);
      printSpend(err, report);
    } else {
      printReport(out, report);
      if (cutShort) out.block(cutShort, WARNING);
    }
    if (options.junit) writeReport(options.junit, junitReport(verdicts, cutShort));
    return exitCodeOf(report);
  },
};
