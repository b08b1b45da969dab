import { setTimeout as sleep } from 'node:timers/promises';
import type { McpServer, ToolAnnotations } from '@modelcontextprotocol/server';
import { z } from 'zod';
import type { Context } from '../command.ts';
import { accepted, CliError } from '../errors.ts';
import { printEstimate, printReport } from '../experiments/report.ts';
import { findExperiment, granted, idOfStarted, type Report, readExperiment } from '../experiments/service.ts';
import { awaitFork, firstModelCall, readSource, startFork } from '../forking/run-fork.ts';
import {
  CancelExperimentDocument,
  CheckedTrialsDocument,
  type ForkRunInput,
  PlanBlameDocument,
  PlanDocument,
  PlanExperimentDocument,
  type PlannedExperimentFragment,
  StartBlameDocument,
  StartExperimentDocument,
  type ToolPolicyInput,
  type VariantInput,
} from '../generated/graphql.ts';
import { number } from '../output/format.ts';
import { readDiff } from '../service/diffs.ts';
import { checkpointAt, existing, findRun } from '../service/ids.ts';
import type { Service } from '../service/service.ts';
import { printDiff } from '../views/diff.ts';
import type { Allowance } from './allowance.ts';
import { at, run } from './reading.ts';
import { READS, register } from './tool.ts';

/** Clients give up on a call after about a minute. */
const WAIT_MS = 40_000;
const POLL_MS = 250;
/** A search with a rubric has its source judged before it can be refused, and a refusal does not say what that took. */
const JUDGE_TOKENS = 20_000;

const SPENDS: ToolAnnotations = {
  readOnlyHint: false,
  destructiveHint: false,
  idempotentHint: false,
  openWorldHint: true,
};

const expectation = z
  .strictObject({
    replyContains: z.string(),
    replyMatches: z.string().describe('A regular expression.'),
    toolUsed: z.strictObject({ name: z.string(), args: z.record(z.string(), z.unknown()).optional() }),
    fileContains: z.strictObject({ path: z.string(), text: z.string() }),
    command: z.string().describe("Exits with 0 in a confined copy of the trial's final files."),
    rubric: z.string().describe('Plain words, judged by a model.'),
    not: z.boolean(),
    ignoreCase: z.boolean(),
  })
  .partial();
const expect = z.array(expectation).min(1).describe('What ought to happen. Each entry has one condition.');

const changes = z
  .strictObject({
    currentPrompt: z
      .boolean()
      .describe("Use the system prompt that the agent's workspace gives now, as after an edit of AGENTS.md."),
    model: z.string().describe('provider/model'),
    userMessage: z.string().describe('Added before the next model call.'),
    mocks: z.record(z.string(), z.string()).describe("A result by a tool's name."),
    messages: z
      .array(z.strictObject({ index: z.number().int(), text: z.string() }))
      .describe('Replaces the text of messages.'),
    laterTurns: z.number().int().describe("Go on through this many of the session's later user messages."),
  })
  .partial();
type Changes = z.output<typeof changes>;

const spending = {
  maxTokens: z
    .number()
    .int()
    .positive()
    .optional()
    .describe('A hard limit. Left out, all that this server may still spend.'),
  dryRun: z.boolean().optional().describe('Only estimate it.'),
};

async function cutOf(
  service: Service,
  typed: string,
  index: number | undefined,
): Promise<{ runId: string; checkpointId: string }> {
  const runId = await findRun(service, typed);
  const cut =
    index === undefined ? firstModelCall(await readSource(service, runId)) : await checkpointAt(service, runId, index);
  return { runId, checkpointId: cut.id };
}

/** No input of a tool reaches a policy, so nothing can run outside a private copy. */
async function variantOf(
  service: Service,
  checkpointId: string,
  asked: Changes,
): Promise<VariantInput & Omit<ForkRunInput, 'checkpointId'>> {
  const mocks = Object.entries(asked.mocks ?? {}).map(
    ([tool, result]): ToolPolicyInput => ({ tool, policy: 'MOCK_RESULT', result }),
  );
  const isolated: ToolPolicyInput[] = [{ tool: '*', policy: 'ISOLATE' }];
  const { forkPlan } = await service.request(PlanDocument, { input: { checkpointId, toolPolicies: isolated } });
  const others: ToolPolicyInput[] =
    forkPlan.userErrors.length === 0 ? isolated : [{ tool: '*', policy: 'REUSE_RESULT' }];
  return {
    model: { mode: 'LIVE', ref: asked.model },
    toolPolicies: [...mocks, ...(mocks.some(({ tool }) => tool === '*') ? [] : others)],
    laterTurns: asked.laterTurns,
    edits: {
      userMessage: asked.userMessage,
      messages: asked.messages,
      systemPrompt: asked.currentPrompt ? { source: 'CURRENT' } : undefined,
    },
  };
}

/** Waits a while for the end. The experiment goes on after that, and when the caller leaves. */
async function settled(service: Service, id: string, signal: AbortSignal): Promise<Report> {
  for (const deadline = Date.now() + WAIT_MS; ; await sleep(POLL_MS, undefined, { signal })) {
    const report = await readExperiment(service, id);
    if (report.status !== 'RUNNING' || Date.now() >= deadline) return report;
  }
}

export function registerTrying(server: McpServer, context: Context, allowance: Allowance): void {
  async function report(quiet: Context, id: string, signal: AbortSignal): Promise<string> {
    return show(quiet, await settled(quiet.service, id, signal));
  }

  async function show({ out }: Context, found: Report): Promise<string> {
    const { id } = found;
    printReport(out, found);
    const left = `This server may spend ${number(await allowance.left())} more tokens.`;
    if (found.status === 'RUNNING') return `It is still running. Call get_experiment with "${id}" to wait on. ${left}`;
    return `show_run and diff_runs take the forks that it names. ${left}`;
  }

  function estimate({ out }: Context, plan: PlannedExperimentFragment): string {
    printEstimate(out, existing(granted(plan).estimate, 'The run'));
    return 'Nothing was started.';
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
      maxTokens: spending.maxTokens,
    },
    annotations: SPENDS,
    async run(quiet, input, signal) {
      const { service, out } = quiet;
      const { runId, checkpointId } = await cutOf(service, input.run, input.at);
      const variant = await variantOf(service, checkpointId, input.changes);
      let forkId: string | undefined;
      if (input.live) {
        // Only an experiment has a hard limit on tokens, so a live fork is one of a single trial.
        const id = await allowance.spend(input.maxTokens, 0, async (maxTokens) => {
          const request = { checkpointId, variants: [variant], repeat: 1, budget: { maxTokens, maxTrials: 1 } };
          return idOfStarted((await service.request(StartExperimentDocument, { input: request })).started);
        });
        const found = await settled(service, id, signal);
        forkId = (await service.request(CheckedTrialsDocument, { id, first: 1 })).experiment?.trials.nodes[0]?.run?.id;
        if (forkId === undefined) return show(quiet, found);
      } else {
        forkId = await startFork(service, { ...variant, checkpointId, model: { mode: 'CAPTURED' } });
        await awaitFork(service, forkId, { signal });
      }
      printDiff(out, await readDiff(service, runId, forkId));
      return `The fork is ${forkId}; show_run gives its outline.`;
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
      ...spending,
    },
    annotations: SPENDS,
    async run(quiet, input, signal) {
      const { service } = quiet;
      const { checkpointId } = await cutOf(service, input.run, input.at);
      const variants = await Promise.all(
        input.variants.map(async (asked, n) => ({
          ...(await variantOf(service, checkpointId, asked)),
          label: `${n + 1}: ${Object.keys(asked).join(', ') || 'as recorded'}`,
        })),
      );
      const request = { checkpointId, variants, expect: input.expect, repeat: input.repeat };
      if (input.dryRun)
        return estimate(quiet, (await service.request(PlanExperimentDocument, { input: request })).plan);
      const id = await allowance.spend(input.maxTokens, 0, async (maxTokens) =>
        idOfStarted(
          (await service.request(StartExperimentDocument, { input: { ...request, budget: { maxTokens } } })).started,
        ),
      );
      return report(quiet, id, signal);
    },
  });

  register(server, context, {
    name: 'find_cause',
    description:
      'Finds, by running it again many times, the step or the line of the prompt that made a run miss what was expected. It says ' +
      'when it cannot tell. It spends tokens, and touches nothing real.',
    input: { run, expect, ...spending },
    annotations: SPENDS,
    async run(quiet, input, signal) {
      const { service } = quiet;
      const request = { runId: await findRun(service, input.run), expect: input.expect };
      const { plan } = await service.request(PlanBlameDocument, { input: request });
      if (input.dryRun) return estimate(quiet, plan);
      granted(plan);
      const onRefusal = JUDGE_TOKENS * input.expect.filter(({ rubric }) => rubric !== undefined).length;
      const id = await allowance.spend(input.maxTokens, onRefusal, async (maxTokens) =>
        idOfStarted(
          (await service.request(StartBlameDocument, { input: { ...request, budget: { maxTokens } } })).started,
        ),
      );
      return report(quiet, id, signal);
    },
  });

  const id = z.string().min(1).describe('An experiment\'s id, or "last".');

  register(server, context, {
    name: 'get_experiment',
    description: `The result of run_experiment or find_cause. Waits up to ${WAIT_MS / 1000} seconds for one that still runs.`,
    input: { id },
    annotations: READS,
    run: async (quiet, input, signal) => report(quiet, await findExperiment(quiet.service, input.id), signal),
  });

  register(server, context, {
    name: 'cancel_experiment',
    description: 'Stops an experiment that this server started. Its finished trials are kept.',
    input: { id },
    annotations: { readOnlyHint: false, destructiveHint: false, idempotentHint: true, openWorldHint: false },
    async run(quiet, input, signal) {
      const found = await findExperiment(quiet.service, input.id);
      if (!allowance.hasStarted(found)) throw new CliError('FORBIDDEN', `${found} was not started by this server.`);
      const { cancelExperiment } = await quiet.service.request(CancelExperimentDocument, { id: found });
      // A conflict is an experiment that has ended already.
      if (cancelExperiment.userErrors[0]?.code !== 'CONFLICT') accepted(cancelExperiment);
      return report(quiet, found, signal);
    },
  });
}
