import { z } from 'zod';
import { BASIS_NAMES } from '../../model/basis.ts';
import { PAUSE_ACTIONS } from '../../model/breakpoint.ts';
import { BOUNDARIES, CONTENT_FIELDS, ORIGINS } from '../../model/checkpoint.ts';
import { MISS_ACTIONS, MODEL_MODES, SYSTEM_PROMPT_SOURCES, TOOL_POLICIES } from '../../model/fork-config.ts';
import { isRecord, type JsonObject, stringOf } from '../../model/json.ts';
import { LIMITS } from '../../model/limit.ts';
import { FORK_END_REASONS, RUN_STATUSES } from '../../model/run.ts';
import { upgradeForkConfig } from '../../store/upgrade.ts';
import { exportedSnapshot } from '../../workspace/transfer/imported-files.ts';
import { nameOf, remarkOf, timeOf, usageOf } from '../values.ts';

// The lines of an export. A field that is not named here is dropped.

const MAX_LIST = 1000;

const id = z.number().int().nonnegative();
const name = z.string().transform((text) => nameOf(text) ?? '');
const remark = z.string().transform((text) => remarkOf(text) ?? '');
const remarks = z.array(remark).max(MAX_LIST);
const time = z.number().transform((value) => timeOf(value) ?? 0);
const count = z.int32().nonnegative();
const values = z.record(z.string(), z.unknown());
/** In a fork's stored config, long arguments are only a note of their length. */
const args = z.custom<JsonObject>((value) => isRecord(value) || /^\[\d+ characters\]$/.test(stringOf(value) ?? ''));
const answer = { result: z.unknown(), isError: z.boolean().optional() };

const rule = z.object({
  tool: name,
  args: args.optional(),
  policy: z.enum(TOOL_POLICIES).exclude(['mock_result']).optional(),
  onMiss: z.enum(MISS_ACTIONS).optional(),
});

const forkConfig = z
  .object({
    sourceCheckpointId: name,
    modelOverride: z.object({ mode: z.enum(MODEL_MODES), ref: name.optional() }),
    toolPolicyMap: z.record(z.string(), z.enum(TOOL_POLICIES)),
    mockResults: values,
    mocks: z.array(z.object({ tool: name, ...answer, args: args.optional() })),
    onMiss: z.enum(MISS_ACTIONS),
    rules: z.array(rule).max(MAX_LIST),
    lookups: z.array(name).max(MAX_LIST),
    laterTurns: count,
    intoParent: z.boolean(),
    step: z.boolean(),
    edits: z
      .object({
        messages: z.array(z.object({ index: count, text: z.string() })),
        toolResults: z.array(z.object({ toolCallId: name, ...answer })),
        toolArgs: z.array(z.object({ toolCallId: name, args })),
        userMessage: z.string(),
        files: z
          .array(
            z.object({
              path: z.string(),
              text: z.string().optional(),
              append: z.string().optional(),
              current: z.boolean().optional(),
            }),
          )
          .max(MAX_LIST),
        systemPrompt: z.object({ source: z.enum(SYSTEM_PROMPT_SOURCES), text: z.string().optional() }),
        toolDescriptions: z.array(z.object({ name, description: z.string() })).max(MAX_LIST),
      })
      .partial(),
    promptVersion: name,
    debugContext: z.boolean(),
    maxSteps: count,
    timeoutMs: count,
    agentId: name,
  })
  .partial();

const limit = z.object({ name: z.enum(LIMITS), message: remark });

const standIn = z.object({ basis: z.enum(BASIS_NAMES), toolName: name, calls: count, note: remark.optional() });

const fork = z.object({
  config: values.transform((config) => upgradeForkConfig(config)).pipe(forkConfig),
  systemPromptAddition: remark.optional(),
  divergedAt: name.optional(),
  endReason: z.enum(FORK_END_REASONS).optional(),
  staleCalls: count.optional(),
  missedCalls: count.optional(),
  rerunFrom: name.optional(),
  standIns: z.array(standIn).max(MAX_LIST).optional(),
  limit: limit.optional(),
});

const delivery = z.object({ at: time, text: remark, afterIndex: id });

export const runRow = z
  .object({
    endedAt: time,
    parentRunId: z.string(),
    error: remark,
    model: name,
    prompt: id,
    reply: id,
    agentId: name,
    sessionKey: name,
    sessionId: name,
    trigger: name,
    channel: name,
    thinkingLevel: name,
    runtime: name,
    coarse: z.boolean(),
    background: z.boolean(),
    incomplete: z.boolean(),
    notices: remarks,
    deliveries: z.array(delivery).max(MAX_LIST),
    noWorkspace: remark,
    fork,
  })
  .partial()
  .extend({ runId: z.string(), status: z.enum(RUN_STATUSES), startedAt: time, checkpoints: id });

export const checkpointRow = z
  .object({
    context: z.object({ system: id, tools: id, messages: id }).partial(),
    refs: z.partialRecord(z.enum(CONTENT_FIELDS), id),
    executedArgs: id,
    lookups: id,
    workspace: exportedSnapshot.optional().catch(undefined),
    model: z.object({ model: name, provider: name.optional(), api: name.optional(), thinkingLevel: name.optional() }),
    miss: z.object({
      action: z.enum(MISS_ACTIONS).exclude(['approximate']),
      nearestCallId: name.optional(),
      difference: remark,
    }),
    attempt: count,
    finishReason: name,
    usage: values.transform(usageOf),
    error: remark,
    durationMs: z.number().nonnegative(),
    toolCallId: z.string(),
    toolName: name,
    parentToolCallId: z.string(),
    via: z.enum(['tool_search', 'code_mode']),
    isError: z.boolean(),
    exitCode: z.number().transform((code) => code | 0),
    basis: z.enum(BASIS_NAMES),
    basisNote: remark,
    stale: remark,
    isolated: z.boolean(),
    limit,
    laterTurnOf: z.string(),
    pause: z.object({
      action: z.enum(PAUSE_ACTIONS),
      waitedMs: z.int32().nonnegative(),
      unattended: z.boolean().optional(),
    }),
    edits: remarks,
    lossy: remarks,
    redacted: z.array(z.enum([...CONTENT_FIELDS, 'systemPrompt', 'tools', 'context'])).max(MAX_LIST),
  })
  .partial()
  .extend({
    checkpointId: name,
    runId: z.string(),
    boundary: z.enum(BOUNDARIES),
    origin: z.enum(ORIGINS),
    createdAt: time,
  });

/** A short path could stand anywhere in a text. */
const folder = z.string().regex(/^~?\/.{2,1000}$/);

export const headerRow = z.object({
  workspacePaths: z.array(folder).max(100).catch([]),
  savedAt: z.number().optional().catch(undefined),
});

export const contentRow = z.object({ id, value: z.unknown() });
export const linkRow = z.object({ id, parent: id.optional(), message: id });

export type RunRow = z.output<typeof runRow>;
export type CheckpointRow = z.output<typeof checkpointRow>;
export type LinkRow = z.output<typeof linkRow>;
