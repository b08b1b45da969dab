import type { McpServer, ToolAnnotations } from '@modelcontextprotocol/server';
import { z } from 'zod';
import type { Context } from '../command.ts';
import { accepted, CliError } from '../errors.ts';
import { printEstimate, printReport } from '../experiments/report.ts';
import { findExperiment, granted, idOfStarted, type Report, readExperiment } from '../experiments/service.ts';
import { startFork } from '../forking/run-fork.ts';
import {
  CancelDocument,
  CancelExperimentDocument,
  FirstTrialDocument,
  PlanBlameDocument,
  PlanCheckDocument,
  PlanExperimentDocument,
  PlanFixDocument,
  type PlannedExperimentFragment,
  ResumeExperimentDocument,
  StartBlameDocument,
  type StartBlameInput,
  StartCheckDocument,
  StartExperimentDocument,
  type StartExperimentMutation,
  StartFixDocument,
  type TypedDocumentString,
} from '../generated/graphql.ts';
import { count, number } from '../output/format.ts';
import { readDiff } from '../service/diffs.ts';
import { existing, findRun } from '../service/ids.ts';
import { readRun } from '../service/runs.ts';
import type { Service } from '../service/service.ts';
import { printDiff } from '../views/diff.ts';
import type { Allowance } from './allowance.ts';
import {
  agentId,
  changes,
  dryRun,
  expect,
  expectationsOf,
  files,
  forkPointOf,
  maxTokens,
  type Terms,
  terms,
  termsOf,
  variantOf,
} from './experiment-inputs.ts';
import { at, run } from './reading.ts';
import { type Call, READS, register, type Serving } from './tool.ts';

/** A search with a rubric has its source judged before it can be refused, and a refusal does not say what that took. */
const JUDGE_TOKENS = 20_000;

const SPENDS: ToolAnnotations = {
  readOnlyHint: false,
  destructiveHint: false,
  idempotentHint: false,
  openWorldHint: true,
};

/** A replayed fork, once it has ended or the wait is over. */
async function showFork({ service, out }: Context, forkId: string, { waitUntil }: Call): Promise<string> {
  const { status, parent } = await waitUntil(
    () => readRun(service, forkId),
    (fork) =>
      fork.status === 'RUNNING' && { done: fork.checkpointCount, message: count(fork.checkpointCount, 'checkpoint') },
  );
  if (status === 'RUNNING') return `It is still running. Call get_experiment with "${forkId}" to wait on.`;
  printDiff(out, await readDiff(service, existing(parent, forkId).id, forkId));
  return `The fork is ${forkId}; show_run gives its outline.`;
}

/** The experiment goes on after the wait, and when the caller leaves. */
const settled = (service: Service, id: string, { waitUntil }: Call): Promise<Report> =>
  waitUntil(
    () => readExperiment(service, id),
    ({ status, trialCount }) => status === 'RUNNING' && { done: trialCount, message: count(trialCount, 'trial') },
  );

interface Launching<Input> {
  request: NoInfer<Input>;
  plan: TypedDocumentString<{ plan: PlannedExperimentFragment }, { input: Input }>;
  start: TypedDocumentString<StartExperimentMutation, { input: Input }>;
  onRefusal?: number;
}

const SEARCHES = [
  {
    name: 'find_cause',
    description:
      'Finds, by running it again with likely changes, what made a run miss what was expected: a line of a file or a skill, a ' +
      "tool's description, a missing instruction, the model or a step. It says when it cannot tell.",
    plan: PlanBlameDocument,
    start: StartBlameDocument,
  },
  {
    name: 'find_fix',
    description:
      "Finds the smallest edit of the agent's files that makes a run pass, confirms it, checks that the agent's good runs stay " +
      'good, and gives the patch. It goes on from an earlier find_cause. It never applies the patch: show it to the user.',
    plan: PlanFixDocument,
    start: StartFixDocument,
  },
];

export function registerExperimentTools(server: McpServer, context: Serving, allowance: Allowance): void {
  const { lookups } = context;
  const forksStarted = new Set<string>();

  async function report(quiet: Context, id: string, call: Call): Promise<string> {
    return show(quiet, await settled(quiet.service, id, call));
  }

  async function show({ out }: Context, found: Report): Promise<string> {
    const { id } = found;
    printReport(out, found);
    const left = `This server may spend ${number(await allowance.left())} more tokens.`;
    if (found.status === 'RUNNING') return `It is still running. Call get_experiment with "${id}" to wait on. ${left}`;
    return `show_run and diff_runs take the forks that it names. ${left}`;
  }

  /** Estimates an experiment of any kind, or starts it within the allowance and waits a while for it. */
  async function launch<Input>(
    quiet: Context,
    call: Call,
    given: Terms & { dryRun?: boolean },
    { request, plan, start, onRefusal }: Launching<Input>,
  ): Promise<string> {
    const { service, out } = quiet;
    const inputFor = (tokens: number | undefined): Input => ({ ...request, ...termsOf(given, tokens), lookups });
    // Where a refusal is charged, those that cost nothing come first.
    const estimate =
      (given.dryRun || onRefusal) &&
      granted((await service.request(plan, { input: inputFor(given.maxTokens) })).plan).estimate;
    if (given.dryRun && estimate) {
      printEstimate(out, estimate);
      return 'Nothing was started.';
    }
    const id = await allowance.spend(
      given.maxTokens,
      async (tokens) => idOfStarted((await service.request(start, { input: inputFor(tokens) })).started),
      { onRefusal },
    );
    return report(quiet, id, call);
  }

  register(server, context, {
    name: 'fork_run',
    description:
      'Runs a run again from a step, with changes, and says where the two part. File tools and the shell act on a private copy, and ' +
      'other results are reused, so nothing real is touched. One live fork is one sample: use run_experiment to prove a fix.',
    input: {
      run,
      at: at.optional(),
      changes: changes.default({}),
      live: z
        .boolean()
        .default(false)
        .describe('Call the model, which spends tokens. Otherwise its recorded outputs are replayed.'),
      agentId,
      maxTokens,
    },
    annotations: SPENDS,
    async run(quiet, input, call) {
      const { service } = quiet;
      const checkpointId = await forkPointOf(service, input.run, input.at);
      const variant = { ...variantOf(input.changes), agentId: input.agentId };
      let forkId: string | undefined;
      if (input.live) {
        // Only an experiment has a hard limit on tokens, so a live fork is one of a single trial.
        const id = await allowance.spend(input.maxTokens, async (tokens) => {
          const request = {
            checkpointId,
            variants: [variant],
            repeat: 1,
            budget: { maxTokens: tokens, maxTrials: 1 },
            lookups,
          };
          return idOfStarted((await service.request(StartExperimentDocument, { input: request })).started);
        });
        const found = await settled(service, id, call);
        forkId = (await service.request(FirstTrialDocument, { id })).experiment?.trials.nodes[0]?.run?.id;
        if (forkId === undefined) return show(quiet, found);
      } else {
        forkId = await startFork(service, { ...variant, checkpointId, model: { mode: 'CAPTURED' } });
        forksStarted.add(forkId);
      }
      return showFork(quiet, forkId, call);
    },
  });

  register(server, context, {
    name: 'run_experiment',
    description:
      'Runs each variant several times from a step, and gives its pass rate with a 95% interval. To prove a fix to AGENTS.md, compare ' +
      'the variants {} and {currentPrompt: true}. It spends tokens, and touches nothing real.',
    input: {
      run,
      at: at.optional(),
      expect,
      variants: z.array(changes).min(1).max(5).default([{}]),
      repeat: z.number().int().min(1).max(100).default(10),
      agentId,
      ...terms,
      dryRun,
    },
    annotations: SPENDS,
    async run(quiet, input, call) {
      const request = {
        checkpointId: await forkPointOf(quiet.service, input.run, input.at),
        variants: input.variants.map((asked, n) => ({
          ...variantOf(asked),
          agentId: input.agentId,
          label: `${n + 1}: ${Object.keys(asked).join(', ') || 'as recorded'}`,
        })),
        expect: expectationsOf(input.expect),
        repeat: input.repeat,
      };
      return launch(quiet, call, input, { request, plan: PlanExperimentDocument, start: StartExperimentDocument });
    },
  });

  for (const { name, description, ...documents } of SEARCHES) {
    register(server, context, {
      name,
      description: `${description} A sentence can be the \`rubric\` in \`expect\`. It spends tokens, and touches nothing real.`,
      input: { run, expect, agentId, ...terms, dryRun },
      annotations: SPENDS,
      async run(quiet, input, call) {
        const request = {
          runId: await findRun(quiet.service, input.run),
          expect: expectationsOf(input.expect),
          agentId: input.agentId,
        };
        const onRefusal = JUDGE_TOKENS * input.expect.filter(({ rubric }) => rubric !== undefined).length;
        return launch<StartBlameInput>(quiet, call, input, { request, ...documents, onRefusal });
      },
    });
  }

  register(server, context, {
    name: 'check_runs',
    description:
      'Runs good runs again with the agent as it is now, and says of each whether its calls, their arguments or the facts of its ' +
      'reply changed by more than noise. Use it after an edit, to see that nothing else broke. It spends tokens, and touches nothing real.',
    input: {
      runs: z.array(run).min(1).max(100),
      expect: expect.optional(),
      model: z.string().optional().describe('provider/model, to set beside the recorded one.'),
      files: files.optional(),
      repeat: z.number().int().min(1).max(100).optional(),
      agentId,
      ...terms,
      dryRun,
    },
    annotations: SPENDS,
    async run(quiet, input, call) {
      const request = {
        edits: { files: input.files },
        agentId: input.agentId,
        runIds: await Promise.all(input.runs.map((typed) => findRun(quiet.service, typed))),
        expect: expectationsOf(input.expect),
        model: { mode: 'LIVE' as const, ref: input.model },
        repeat: input.repeat,
      };
      return launch(quiet, call, input, { request, plan: PlanCheckDocument, start: StartCheckDocument });
    },
  });

  const id = z
    .string()
    .min(1)
    .describe('The id of an experiment, or of a fork that still ran; or "last" for the newest experiment.');

  register(server, context, {
    name: 'get_experiment',
    description: `The result of an experiment or a fork. Waits up to ${context.waitMs / 1000} seconds for one that still runs.`,
    input: { id },
    annotations: READS,
    async run(quiet, input, call) {
      if (input.id.startsWith('fork-')) return showFork(quiet, await findRun(quiet.service, input.id), call);
      return report(quiet, await findExperiment(quiet.service, input.id), call);
    },
  });

  register(server, context, {
    name: 'resume_experiment',
    description:
      'Goes on with an experiment that this server started. maxTokens is what it may spend from now on, and the other limits count ' +
      'from its start. With mocks it runs afresh under them, which is the way out of invalid trials.',
    input: { id, ...terms },
    annotations: SPENDS,
    async run(quiet, input, call) {
      const { service } = quiet;
      const found = await readExperiment(service, await findExperiment(service, input.id));
      if (!allowance.hasStarted(found.id))
        throw new CliError('FORBIDDEN', `${found.id} was not started by this server.`);
      if (found.status === 'RUNNING') return report(quiet, found.id, call);
      const resume = async (tokens: number): Promise<string> => {
        granted(
          (await service.request(ResumeExperimentDocument, { input: { id: found.id, ...termsOf(input, tokens) } }))
            .resumeExperiment,
        );
        return found.id;
      };
      return report(
        quiet,
        await allowance.spend(input.maxTokens, resume, { spentBefore: found.spentUsage.total }),
        call,
      );
    },
  });

  register(server, context, {
    name: 'cancel_experiment',
    description: 'Stops an experiment or a fork that this server started. Its finished trials are kept.',
    input: { id },
    annotations: { readOnlyHint: false, destructiveHint: false, idempotentHint: true, openWorldHint: false },
    async run(quiet, input, call) {
      if (forksStarted.has(input.id)) {
        const { cancelFork } = await quiet.service.request(CancelDocument, { runId: input.id });
        if (cancelFork.userErrors[0]?.code !== 'CONFLICT') accepted(cancelFork);
        return showFork(quiet, input.id, call);
      }
      const found = await findExperiment(quiet.service, input.id);
      if (!allowance.hasStarted(found)) throw new CliError('FORBIDDEN', `${found} was not started by this server.`);
      const { cancelExperiment } = await quiet.service.request(CancelExperimentDocument, { id: found });
      // A conflict is an experiment that has ended already.
      if (cancelExperiment.userErrors[0]?.code !== 'CONFLICT') accepted(cancelExperiment);
      return report(quiet, found, call);
    },
  });
}
