import { z } from 'zod';
import { DAY_MS } from '../../client/amounts.ts';
import { invalidInput, UserError, validate } from '../../model/errors.ts';
import {
  type ForkConfig,
  MISS_ACTIONS,
  MODEL_MODES,
  SYSTEM_PROMPT_SOURCES,
  TOOL_POLICIES,
} from '../../model/fork-config.ts';
import { isRecord, own } from '../../model/json.ts';
import { matchesPattern } from '../../model/patterns.ts';
import { policyOf } from '../policies.ts';

const MAX_TIMEOUT_MS = DAY_MS;

const MAX_ENTRIES = 500;
const MAX_PATH_LENGTH = 4096;
export const MAX_LATER_TURNS = 50;

const name = z.string().min(1);
const result = z.unknown().refine((value) => value !== undefined, 'a result is required');
const args = z.record(z.string(), z.unknown());
const text = z.string().refine((value) => value.trim() !== '', 'must not be empty: providers refuse an empty message');

const rule = z
  .strictObject({
    tool: name,
    args: args.optional(),
    policy: z.enum(TOOL_POLICIES).exclude(['mock_result']).optional(),
    onMiss: z.enum(MISS_ACTIONS).optional(),
  })
  .refine(({ policy, onMiss }) => policy || onMiss, { path: ['policy'], message: 'a rule needs a policy or onMiss' })
  .refine(({ policy, args }) => !policy || args, {
    path: ['args'],
    message: "a rule's policy is for calls with given arguments; put one for all calls in toolPolicyMap",
  });

const fileEdit = z
  .strictObject({
    path: name.max(MAX_PATH_LENGTH).regex(/^[^\0]*[^\0/]$/, 'must name a file'),
    text: z.string().optional(),
    append: name.optional(),
    current: z.literal(true).optional(),
  })
  .refine(({ text, append, current }) => [text, append, current].filter((way) => way !== undefined).length === 1, {
    path: ['text'],
    message: 'give exactly one of text, append and current',
  });

const schema = z.strictObject({
  sourceRunId: name,
  sourceCheckpointId: name,
  modelOverride: z.strictObject({ mode: z.enum(MODEL_MODES), ref: name.optional() }).optional(),
  toolPolicyMap: z.record(name, z.enum(TOOL_POLICIES)).optional(),
  mockResults: z.record(name, z.unknown()).optional(),
  mocks: z
    .array(z.strictObject({ tool: name, result, isError: z.boolean().optional(), args: args.optional() }))
    .optional(),
  onMiss: z.enum(MISS_ACTIONS).optional(),
  rules: z.array(rule).optional(),
  lookups: z.array(name.max(200)).optional(),
  laterTurns: z.number().int().nonnegative().max(MAX_LATER_TURNS).optional(),
  intoParent: z.boolean().optional(),
  step: z.boolean().optional(),
  edits: z
    .strictObject({
      messages: z.array(z.strictObject({ index: z.number().int().nonnegative(), text })).optional(),
      toolResults: z.array(z.strictObject({ toolCallId: name, result, isError: z.boolean().optional() })).optional(),
      toolArgs: z.array(z.strictObject({ toolCallId: name, args })).optional(),
      userMessage: text.optional(),
      files: z.array(fileEdit).optional(),
      toolDescriptions: z.array(z.strictObject({ name, description: z.string() })).optional(),
      systemPrompt: z
        .strictObject({ source: z.enum(SYSTEM_PROMPT_SOURCES), text: z.string().optional() })
        .refine((prompt) => (prompt.source === 'given') === (prompt.text !== undefined), {
          path: ['text'],
          message: 'is needed when the source is "given", and only then',
        })
        .optional(),
    })
    .optional(),
  promptVersion: z
    .string()
    .max(200)
    .regex(/^\P{Cc}*$/u, 'must be one line')
    .optional(),
  debugContext: z.boolean().optional(),
  maxSteps: z.number().int().positive().optional(),
  timeoutMs: z.number().int().positive().max(MAX_TIMEOUT_MS).optional(),
  agentId: name.optional(),
});

/** Comes first, because validating a huge list would itself hold the event loop. */
function checkEntryCounts(input: unknown, prefix = ''): void {
  if (!isRecord(input)) return;
  if (prefix === '') checkEntryCounts(input.edits, 'edits.');
  for (const [key, value] of Object.entries(input)) {
    if (typeof value !== 'object' || value === null || Object.keys(value).length <= MAX_ENTRIES) continue;
    throw new UserError('TOO_LARGE', `${prefix}${key}: it may have at most ${MAX_ENTRIES} entries`, prefix + key);
  }
}

/** Checks what can be checked without the source. Unknown keys are refused: a misspelt one would silently change nothing. */
export function parseForkConfig(input: unknown): ForkConfig {
  checkEntryCounts(input);
  const config: ForkConfig = validate(schema, input, 'body');
  const mocked = [...Object.keys(config.mockResults ?? {}), ...(config.mocks ?? []).map((mock) => mock.tool)];
  for (const [tool, policy] of Object.entries(config.toolPolicyMap ?? {})) {
    const hasResult = mocked.some((other) => matchesPattern(other, tool) || matchesPattern(tool, other));
    if (policy === 'mock_result' && !hasResult) {
      const field = `mockResults.${tool}`;
      throw invalidInput(field, `"${tool}" is under mock_result, but no result was given for it`);
    }
  }
  for (const tool of mocked) {
    const isLimited = config.mocks?.some((mock) => mock.tool === tool && mock.args);
    if (isLimited || own(config.toolPolicyMap, tool) || policyOf(config, tool) !== 're_execute') continue;
    const field = `toolPolicyMap.${tool}`;
    throw invalidInput(field, `"${tool}" has a mock but would really run; set it to mock_result`);
  }
  return config;
}
