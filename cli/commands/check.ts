import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { Option } from 'commander';
import { checkRun, type Trial, type Verdict } from '../checking/check-run.ts';
import { junitReport } from '../checking/junit.ts';
import { printVerdicts, tally } from '../checking/report.ts';
import type { CommandSpec, Context } from '../command.ts';
import { CliError, EXIT, fileError, invalid } from '../errors.ts';
import { type ReplayOptions, replayOptions, systemPromptOf } from '../forking/shared-options.ts';
import { importAll, printImportNotes } from '../importing/import-all.ts';
import { interruptible } from '../io.ts';
import { type FilterOptions, filterOf, filterOptions, isNarrowed, limitOption, wholeNumber } from '../options.ts';
import { count, progressBar } from '../output/format.ts';
import { cyan, dim } from '../output/text.ts';
import { findRun } from '../service/ids.ts';
import { listRuns } from '../service/runs.ts';
import { WARNING } from '../views/status.ts';

interface CheckOptions extends ReplayOptions, FilterOptions {
  limit?: number;
  jobs: number;
  junit?: string;
}

const DEFAULT_LIMIT = 20;
const PROMPTS = { CURRENT: "today's prompt", GIVEN: 'the given prompt', RECORDED: 'the recorded prompt' };

async function runsNamed(context: Context, name: string): Promise<string[]> {
  const isPath = name === '-' || name.includes('.jsonl') || (name !== 'last' && existsSync(name));
  if (!isPath) return [await findRun(context.service, name)];
  const files = await importAll(context, [name], (file) => !file.error && printImportNotes(context.err, file));
  const failed = files.find(({ error }) => error);
  if (failed) throw invalid(`${failed.path}: ${failed.error}`);
  return files.flatMap(({ runIds }) => runIds);
}

async function chooseRuns(context: Context, names: string[], options: CheckOptions): Promise<string[]> {
  const filter = filterOf({ ...options, agent: undefined, model: undefined });
  const isFiltered = isNarrowed(filter) || options.limit !== undefined;
  if (names.length > 0 === isFiltered) {
    throw invalid('Either name runs or files, or pick runs with options such as --since, --pinned or --limit.');
  }
  const runIds: string[] = [];
  for (const name of names) runIds.push(...(await runsNamed(context, name)));
  if (isFiltered) {
    const limit = options.limit ?? DEFAULT_LIMIT;
    const { items, more } = await listRuns(context.service, { ...filter, mode: filter.mode ?? 'LIVE' }, limit);
    runIds.push(...items.map(({ id }) => id));
    if (more && !options.limit) context.err.block(`Only the newest ${limit} runs are checked: raise --limit.`, WARNING);
  }
  if (runIds.length === 0) throw new CliError('NOT_FOUND', 'There is no run to check.');
  return [...new Set(runIds)];
}

async function checkAll(
  { service, err, io }: Context,
  runIds: string[],
  trial: Trial,
  jobs: number,
): Promise<Verdict[]> {
  const verdicts: Verdict[] = [];
  const waiting = runIds.entries();
  const showProgress = (): void => {
    const done = verdicts.filter(Boolean);
    err.progress(cyan(progressBar(done.length, runIds.length)), ` ${done.length}/${runIds.length}  `, tally(done));
  };
  showProgress();
  await interruptible(io, async (signal) => {
    const work = async (): Promise<void> => {
      for (const [at, runId] of waiting) {
        const verdict = await checkRun(service, runId, trial, signal);
        verdicts[at] = verdict;
        if (err.isLive) showProgress();
        else err.line(`[${verdicts.filter(Boolean).length}/${runIds.length}] ${runId} ${verdict.outcome}`);
      }
    };
    await Promise.all(Array.from({ length: jobs }, work));
  });
  err.progress();
  return verdicts;
}

function writeReport(path: string, verdicts: Verdict[]): void {
  try {
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, junitReport(verdicts));
  } catch (error) {
    throw fileError('write', path, error);
  }
}

export const check: CommandSpec<CheckOptions> = {
  usage: 'check [runs-or-files...]',
  summary: 'Replay runs under a new prompt or model, as a test suite',
  details:
    "Forks each run from its first model call, with a live model, today's system prompt and the recorded tool " +
    'results. No tool really runs. Exits with 1 if a tool call or a status changed; wording may change freely.',
  examples: [
    'ocdt check --pinned',
    'ocdt check --since 7d --model openai/gpt-5 --recorded-prompt',
    'ocdt check suite.jsonl --agent main --system-prompt @prompt.md --junit report.xml',
  ],
  options: () => [
    ...replayOptions(),
    new Option('--junit <file>', 'write a JUnit XML report'),
    new Option('-j, --jobs <count>', 'forks to run at once').argParser(wholeNumber(1, 64)).default(2),
    limitOption(`the most runs to pick, newest first (default: ${DEFAULT_LIMIT})`).helpGroup('Which runs:'),
    ...filterOptions('agent', 'model'),
  ],
  async run(context, names, options) {
    const { out, err, flags } = context;
    const systemPrompt = systemPromptOf(options) ?? { source: 'CURRENT' };
    const runIds = await chooseRuns(context, names, options);
    const trial: Trial = {
      model: { mode: 'LIVE', ref: options.model },
      toolPolicies: [{ tool: '*', policy: 'REUSE_RESULT' }],
      edits: { systemPrompt },
      debugContext: false,
      agentId: options.agent,
      maxSteps: options.maxSteps,
      timeoutMs: options.timeout,
      promptVersion: options.label ?? 'check',
    };
    const model = options.model ?? 'the recorded model';
    err.block(dim(`Checking ${count(runIds.length, 'run')} with ${PROMPTS[systemPrompt.source]} and ${model}.`));
    const verdicts = await checkAll(context, runIds, trial, options.jobs);
    if (flags.json) out.json(verdicts);
    else printVerdicts(out, verdicts);
    if (options.junit) writeReport(options.junit, verdicts);
    const outcomes = new Set(verdicts.map(({ outcome }) => outcome));
    if (outcomes.has('error') || verdicts.every(({ outcome }) => outcome === 'skipped')) return EXIT.error;
    return outcomes.has('changed') ? EXIT.differs : EXIT.ok;
  },
};
