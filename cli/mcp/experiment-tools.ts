import type { McpServer, ToolAnnotations } from '@modelcontextprotocol/server';
import { z } from 'zod';
import { expectationsSchema } from '../../src/experiments/expectations/schema.ts';
import type { Context } from '../command.ts';
import { accepted, CliError } from '../errors.ts';
import { inputOf } from '../experiments/expect-options.ts';
import { printEstimate, printReport } from '../experiments/report.ts';
import { findExperiment, granted, idOfStarted, type Report, readExperiment } from '../experiments/service.ts';
import { firstModelCall, readSource, startFork } from '../forking/run-fork.ts';
import {
  CancelDocument,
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
import { count, number } from '../output/format.ts';
import { readDiff } from '../service/diffs.ts';
import { checkpointAt, existing, findRun } from '../service/ids.ts';
import { readRun } from '../service/runs.ts';
import type { Service } from '../service/service.ts';
import { printDiff } from '../views/diff.ts';
import type { Allowance } from './allowance.ts';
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

const expect = expectationsSchema
  .min(1)
  .describe('What ought to happen. Each entry has one condition, which `not` negates.');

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

export function registerExperimentTools(server: McpServer, context: Serving, allowance: Allowance): void {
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
    async run(quiet, input, call) {
      const { service } = quiet;
      const { checkpointId } = await cutOf(service, input.run, input.at);
      const variant = await variantOf(service, checkpointId, input.changes);
      let forkId: string | undefined;
      if (input.live) {
        // Only an experiment has a hard limit on tokens, so a live fork is one of a single trial.
        const id = await allowance.spend(input.maxTokens, 0, async (maxTokens) => {
          const request = { checkpointId, variants: [variant], repeat: 1, budget: { maxTokens, maxTrials: 1 } };
          return idOfStarted((await service.request(StartExperimentDocument, { input: request })).started);
        });
        const found = await settled(service, id, call);
        forkId = (await service.request(CheckedTrialsDocument, { id, first: 1 })).experiment?.trials.nodes[0]?.run?.id;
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
      ...spending,
    },
    annotations: SPENDS,
    async run(quiet, input, call) {
      const { service } = quiet;
      const { checkpointId } = await cutOf(service, input.run, input.at);
      const variants = await Promise.all(
        input.variants.map(async (asked, n) => ({
          ...(await variantOf(service, checkpointId, asked)),
          label: `${n + 1}: ${Object.keys(asked).join(', ') || 'as recorded'}`,
        })),
      );
      const request = {
        checkpointId,
        variants,
        expect: input.expect.map((each) => inputOf(each, undefined)),
        repeat: input.repeat,
      };
      if (input.dryRun)
        return estimate(quiet, (await service.request(PlanExperimentDocument, { input: request })).plan);
      const id = await allowance.spend(input.maxTokens, 0, async (maxTokens) =>
        idOfStarted(
          (await service.request(StartExperimentDocument, { input: { ...request, budget: { maxTokens } } })).started,
        ),
      );
      return report(quiet, id, call);
    },
  });

  register(server, context, {
    name: 'find_cause',
    description:
      'Finds, by running it again many times, the step or the line of the prompt that made a run miss what was expected. It says ' +
      'when it cannot tell. It spends tokens, and touches nothing real.',
    input: { run, expect, ...spending },
    annotations: SPENDS,
    async run(quiet, input, call) {
      const { service } = quiet;
      const request = {
        runId: await findRun(service, input.run),
        expect: input.expect.map((each) => inputOf(each, undefined)),
      };
      const { plan } = await service.request(PlanBlameDocument, { input: request });
      if (input.dryRun) return estimate(quiet, plan);
      granted(plan);
      const onRefusal = JUDGE_TOKENS * input.expect.filter(({ rubric }) => rubric !== undefined).length;
      const id = await allowance.spend(input.maxTokens, onRefusal, async (maxTokens) =>
        idOfStarted(
          (await service.request(StartBlameDocument, { input: { ...request, budget: { maxTokens } } })).started,
        ),
      );
      return report(quiet, id, call);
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
