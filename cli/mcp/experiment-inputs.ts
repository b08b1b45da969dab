/** What the tools that spend take, and how that becomes the service's input. */
import { z } from 'zod';
import { expectationsSchema } from '../../src/client/experiments.ts';
import { inputOf } from '../experiments/expect-options.ts';
import { toolsIn } from '../forking/policies.ts';
import { forkPointAt } from '../forking/run-fork.ts';
import type {
  ExpectationInput,
  ForkRunInput,
  StartBlameInput,
  ToolPolicyInput,
  VariantInput,
} from '../generated/graphql.ts';
import { findRun } from '../service/ids.ts';
import type { Service } from '../service/service.ts';

export const expect = expectationsSchema
  .min(1)
  .describe('What ought to happen. Each entry has one condition, which `not` negates.');

const MOCKS = `A result by a tool's name, a pattern, or a name with arguments such as exec{"command":"curl *"}.`;

export const files = z
  .array(
    z.strictObject({
      path: z.string(),
      text: z.string().optional(),
      append: z.string().optional(),
      current: z.boolean().optional(),
    }),
  )
  .describe(
    "Tries changes to files of the workspace, such as a skill, without saving them. Each has one of: its whole new `text`, lines to `append`, or `current` for today's file.",
  );

export const changes = z
  .strictObject({
    currentPrompt: z
      .boolean()
      .describe("Use today's instruction files, skills, memory and tool descriptions, as after an edit of one."),
    files,
    model: z.string().describe('provider/model'),
    userMessage: z.string().describe('Added before the next model call.'),
    mocks: z.record(z.string(), z.string()).describe(MOCKS),
    messages: z
      .array(z.strictObject({ index: z.number().int(), text: z.string() }))
      .describe('Replaces the text of messages.'),
    laterTurns: z.number().int().describe("Go on through this many of the session's later user messages."),
  })
  .partial();

type Changes = z.output<typeof changes>;

const positive = z.number().int().positive().optional();

export const maxTokens = positive.describe('A hard limit. Left out, all that this server may still spend.');

/** What every kind of experiment takes. No input names a policy, so nothing can run outside a private copy. */
export const terms = {
  maxTokens,
  maxTrials: positive,
  maxCost: z.number().positive().optional().describe('In US dollars.'),
  maxDurationMs: positive,
  mocks: z.record(z.string(), z.string()).optional().describe(`For every trial. ${MOCKS}`),
  forbid: z.array(z.string()).optional().describe('Tools that answer with an error in every trial.'),
  reuse: z.array(z.string()).optional().describe('Tools that answer from the recording, and not from a private copy.'),
};

export type Terms = z.output<z.ZodObject<typeof terms>>;

export const agentId = z
  .string()
  .optional()
  .describe("For an import, or to rerun a turn of Codex on OpenClaw's built-in runtime: what --agent names.");

export const dryRun = z.boolean().optional().describe('Only estimate it.');

function policiesOf({
  mocks = {},
  forbid = [],
  reuse = [],
}: Pick<Terms, 'mocks' | 'forbid' | 'reuse'>): ToolPolicyInput[] {
  const under = (field: string, selector: string, rest: Omit<ToolPolicyInput, 'tool'>): ToolPolicyInput[] =>
    toolsIn(field, selector).map((each) => ({ ...each, ...rest }));
  return [
    ...forbid.flatMap((selector) => under('forbid', selector, { policy: 'FORBID_REPLAY' })),
    ...reuse.flatMap((selector) => under('reuse', selector, { policy: 'REUSE_RESULT' })),
    ...Object.entries(mocks).flatMap(([selector, result]) =>
      under('mocks', selector, { policy: 'MOCK_RESULT', result }),
    ),
  ];
}

export function termsOf(given: Terms, tokens: number | undefined): Pick<StartBlameInput, 'budget' | 'toolPolicies'> {
  const { maxTrials, maxCost, maxDurationMs } = given;
  return { budget: { maxTokens: tokens, maxTrials, maxCost, maxDurationMs }, toolPolicies: policiesOf(given) };
}

export const expectationsOf = (given: z.output<typeof expect> = []): ExpectationInput[] =>
  given.map((each) => inputOf(each, undefined));

export async function forkPointOf(service: Service, typed: string, index: number | undefined): Promise<string> {
  const runId = await findRun(service, typed);
  return (await forkPointAt(service, runId, index)).id;
}

export const variantOf = (asked: Changes): VariantInput & Omit<ForkRunInput, 'checkpointId'> => ({
  model: { mode: 'LIVE', ref: asked.model },
  toolPolicies: policiesOf(asked),
  laterTurns: asked.laterTurns,
  edits: {
    userMessage: asked.userMessage,
    messages: asked.messages,
    files: asked.files,
    systemPrompt: asked.currentPrompt ? { source: 'CURRENT' } : undefined,
  },
});
