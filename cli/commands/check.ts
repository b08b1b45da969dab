import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { InvalidArgumentError, Option } from 'commander';
import { MAX_TRIALS } from '../../src/experiments/running/request.ts';
import { sum } from '../../src/experiments/statistics.ts';
import { type CheckSettings, type PlannedCase, planCase } from '../checking/cases.ts';
import { checkRun } from '../checking/check-run.ts';
import { type ChoiceOptions, casesOfSuite, chooseRuns, DEFAULT_LIMIT } from '../checking/choose.ts';
import { junitReport } from '../checking/junit.ts';
import { MAX_ROUNDS, ROUND_SIZE } from '../checking/noise.ts';
import { printVerdicts, tally } from '../checking/report.ts';
import { needOf, SharedBudget } from '../checking/shared-budget.ts';
import { isSuiteFile, readSuite, type Suite } from '../checking/suite.ts';
import type { Verdict } from '../checking/verdict.ts';
import type { CommandSpec, Context } from '../command.ts';
import { EXIT, fileError, invalid } from '../errors.ts';
import { type BudgetOptions, budgetOf, budgetOptions } from '../experiments/budget-options.ts';
import { type ExpectOptions, expectationsOf, expectOptions } from '../experiments/expect-options.ts';
import { spendOf } from '../experiments/report.ts';
import { type ReplayOptions, replayOptions, systemPromptOf } from '../forking/shared-options.ts';
import { interruptible } from '../io.ts';
import { filterOf, filterOptions, isNarrowed, limitOption, wholeNumber } from '../options.ts';
import { count, progressBar } from '../output/format.ts';
import { cyan, dim } from '../output/text.ts';
import { WARNING } from '../views/status.ts';

interface CheckOptions extends ReplayOptions, ChoiceOptions, ExpectOptions, BudgetOptions {
  jobs: number;
  junit?: string;
  repeat?: number;
  minPassRate?: number;
  control: boolean;
  dryRun?: boolean;
}

const PROMPTS = { CURRENT: "today's prompt", GIVEN: 'the given prompt', RECORDED: 'the recorded prompt' };

const isPlanned = (item: PlannedCase | Verdict): item is PlannedCase => 'estimate' in item;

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
function settingsOf(options: CheckOptions, suite: Suite | undefined): CheckSettings {
  const { systemPrompt: inSuite = 'current', ...defaults } = suite ?? ({} as Partial<Suite>);
  const systemPrompt =
    systemPromptOf(options) ??
    systemPromptOf({
      systemPrompt: typeof inSuite === 'object' ? `@${inSuite.file}` : undefined,
      currentPrompt: inSuite === 'current',
      recordedPrompt: inSuite === 'recorded',
    });
  return {
    variant: {
      label: 'checked',
      model: { mode: 'LIVE', ref: options.model ?? defaults.model },
      edits: { systemPrompt },
      agentId: options.agent ?? defaults.agent,
      maxSteps: options.maxSteps,
      timeoutMs: options.timeout,
      promptVersion: options.label ?? 'check',
    },
    repeat: options.repeat ?? defaults.repeat ?? 1,
    minPassRate: options.minPassRate ?? defaults.minPassRate ?? 1,
    control: options.control,
    budget: budgetOf(options),
  };
}

function estimateOf(planned: PlannedCase[]): { trials: number; tokens: number; cost: number | null } {
  return {
    trials: sum(planned.map(({ estimate }) => estimate.trials)),
    tokens: sum(planned.map(({ estimate }) => estimate.tokens)),
    cost: sum(planned.map(({ estimate }) => estimate.cost ?? 0)) || null,
  };
}

function checkBudget(options: BudgetOptions, { trials, tokens, cost }: ReturnType<typeof estimateOf>): void {
  const needs = [
    ['--max-trials', options.maxTrials, trials],
    ['--max-tokens', options.maxTokens, tokens],
    ['--max-cost', options.maxCost, cost ?? 0],
  ] as const;
  for (const [flag, limit, need] of needs) {
    if (limit === undefined || limit >= need) continue;
    const all = `${count(trials, 'trial')} and about ${spendOf({ total: tokens, cost })}`;
    throw invalid(`${flag}: ${limit} is too small to decide every run; trying them takes ${all}.`);
  }
}

function describePlan(items: (PlannedCase | Verdict)[], { variant, control, repeat }: CheckSettings): string {
  const { trials, tokens, cost } = estimateOf(items.filter(isPlanned));
  const prompt = PROMPTS[variant.edits?.systemPrompt?.source ?? 'CURRENT'];
  const round = 2 * Math.max(ROUND_SIZE, repeat);
  return (
    `Checking ${count(items.length, 'run')} with ${prompt} and ${variant.model?.ref ?? 'the recorded model'}: ` +
    `${count(trials, 'trial')}, about ${spendOf({ total: tokens, cost })}.` +
    (control ? ` A run that differs takes ${round} to ${MAX_ROUNDS * round} more, to tell a change from noise.` : '')
  );
}

async function checkAll(
  { service, err, io }: Context,
  items: (PlannedCase | Verdict)[],
  settings: CheckSettings,
  jobs: number,
): Promise<Verdict[]> {
  const verdicts: Verdict[] = [];
  const waiting = items.entries();
  const atOnce = Math.min(jobs, items.length);
  const budget = new SharedBudget(settings.budget, atOnce, items.filter(isPlanned).map(needOf));
  const showProgress = (): void => {
    const done = verdicts.filter(Boolean);
    err.progress(cyan(progressBar(done.length, items.length)), ` ${done.length}/${items.length}  `, tally(done));
  };
  showProgress();
  await interruptible(io, async (signal) => {
    const work = async (): Promise<void> => {
      for (const [at, item] of waiting) {
        const verdict = isPlanned(item) ? await checkRun({ service, settings, budget, signal }, item) : item;
        verdicts[at] = verdict;
        if (err.isLive) showProgress();
        else err.line(`[${verdicts.filter(Boolean).length}/${items.length}] ${item.runId} ${verdict.outcome}`);
      }
      budget.closePlace();
    };
    await Promise.all(Array.from({ length: atOnce }, work));
  });
  err.progress();
  return verdicts;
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
    'effect. Exits with 1 if an expectation is missed, or if a tool call or a status changed by more than noise. ' +
    'Wording may change freely, and is reported. A .yaml file is a suite.',
  examples: [
    'ocdt check --pinned',
    'ocdt check --since 7d --model openai/gpt-5 --recorded-prompt',
    'ocdt check last --repeat 5 --expect-reply 1,284,000',
    'ocdt check suite.yaml --junit report.xml',
  ],
  options: () => [
    ...replayOptions(),
    new Option('--repeat <count>', 'trials of each run (default: 1)').argParser(wholeNumber(1, MAX_TRIALS)),
    new Option('--min-pass-rate <share>', 'of the trials that must meet the expectations (default: 1)').argParser(
      share,
    ),
    new Option('--no-control', 'call every difference a change, without weighing it against the recorded prompt'),
    new Option('--ignore-calls', 'let tool calls change: only the status and the expectations count'),
    new Option('--junit <file>', 'write a JUnit XML report'),
    new Option('-j, --jobs <count>', 'runs to check at once').argParser(wholeNumber(1, 64)).default(2),
    new Option('--dry-run', 'only estimate what it would take'),
    limitOption(`the most runs to pick, newest first (default: ${DEFAULT_LIMIT})`).helpGroup('Which runs:'),
    ...filterOptions('agent', 'model'),
    ...expectOptions(),
    ...budgetOptions(
      'Budget (a limit that is given holds for the whole check; a default, for each of its experiments):',
    ),
  ],
  async run(context, names, options) {
    const { service, out, err, flags } = context;
    const suite = suiteIn(names, options);
    const settings = settingsOf(options, suite);
    const expect = expectationsOf(options);
    const { cases, cutShort } = await (suite
      ? casesOfSuite(context, suite, options, expect)
      : chooseRuns(context, names, options, expect));
    if (cutShort) err.block(cutShort, WARNING);
    const items: (PlannedCase | Verdict)[] = [];
    for (const item of cases) items.push(await planCase(service, item, settings));
    const estimate = estimateOf(items.filter(isPlanned));
    checkBudget(options, estimate);
    if (options.dryRun) {
      const unchecked = items.filter((item): item is Verdict => !isPlanned(item));
      for (const { runId, reason } of unchecked) err.block(`${runId}: ${reason}`, WARNING);
      if (flags.json) out.json({ runIds: cases.map(({ runId }) => runId), ...estimate });
      else out.block(describePlan(items, settings));
      return unchecked.some(({ outcome }) => outcome === 'error') ? EXIT.error : EXIT.ok;
    }
    err.block(dim(describePlan(items, settings)));
    const verdicts = await checkAll(context, items, settings, options.jobs);
    if (flags.json) out.json(verdicts);
    else printVerdicts(out, verdicts, cutShort);
    if (options.junit) writeReport(options.junit, junitReport(verdicts, cutShort));
    const outcomes = new Set(verdicts.map(({ outcome }) => outcome));
    if (outcomes.has('error') || verdicts.every(({ outcome }) => outcome === 'skipped')) return EXIT.error;
    return outcomes.has('changed') ? EXIT.differs : EXIT.ok;
  },
};
