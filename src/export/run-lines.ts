// Only the fields that are named here leave the machine. Previews do not, since one can end in the middle of a secret.
// Nor do a run's sender, permissions and experiment, which mean something on this machine only.

import { type CheckpointHeader, CONTENT_FIELDS } from '../model/checkpoint.ts';
import type { DebugRun } from '../model/run.ts';
import type { Snapshot } from '../model/workspace.ts';
import type { StoreReader } from '../store/contracts/reader.ts';
import { createPacer } from '../util/pacer.ts';
import type { FileLines } from '../workspace/transfer/file-lines.ts';
import { type ContentLines, type Filter, lineOf, type Written } from './content-lines.ts';

const RUN_LABELS = [
  'runId',
  'parentRunId',
  'mode',
  'status',
  'startedAt',
  'endedAt',
  'model',
  'coarse',
  'incomplete',
  'background',
  'agentId',
  'sessionId',
  'trigger',
  'channel',
  'thinkingLevel',
  'runtime',
] as const;
const CHECKPOINT_LABELS = [
  'checkpointId',
  'runId',
  'boundary',
  'origin',
  'createdAt',
  'attempt',
  'model',
  'finishReason',
  'usage',
  'durationMs',
  'toolCallId',
  'toolName',
  'via',
  'parentToolCallId',
  'isError',
  'exitCode',
  'basis',
  'isolated',
  'laterTurnOf',
  'pause',
  'lossy',
] as const;

/** These can quote the conversation, so they go through the filter. */
const RUN_TEXTS = ['sessionKey', 'error', 'notices', 'deliveries', 'noWorkspace'] as const;
const CHECKPOINT_TEXTS = ['error', 'basisNote', 'miss', 'stale', 'limit', 'edits'] as const;

const pick = <T>(source: T, fields: readonly (keyof T)[]): object =>
  Object.fromEntries(fields.map((field) => [field, source[field]]));

/** What a suite's case leaves out of a run, and what it adds. */
export interface CaseParts {
  systemPrompt(recorded: string): string;
  snapshot(recorded: Snapshot): Promise<Snapshot>;
  lookups: unknown[];
}

export interface LineParts {
  reader: StoreReader;
  shared: ContentLines;
  filter: Filter;
  /** Left out unless the workspace's files were asked for. */
  files?: FileLines;
  asCase?: CaseParts;
}

/** A run that is still going is written as far as `run` knows it. */
export async function* runLines(run: DebugRun, parts: LineParts): AsyncGenerator<string> {
  const { reader, shared, filter } = parts;
  const checkpoints = run.totals?.checkpoints ?? 0;
  const prompt = run.prompt && (yield* shared.content(run.prompt.ref)).id;
  const reply = run.reply && (yield* shared.content(run.reply.ref)).id;
  yield lineOf({
    type: 'run',
    ...pick(run, RUN_LABELS),
    prompt,
    reply,
    checkpoints,
    ...(await filter(pick(run, RUN_TEXTS))),
    fork: await forkOf(run, filter),
  });
  const [headers = []] = await reader.headers([run.runId]);
  const pace = createPacer();
  for (const header of headers.slice(0, checkpoints)) {
    yield* checkpointLines(header, parts, header.index === checkpoints - 1);
    await pace();
  }
}

async function forkOf({ fork }: DebugRun, filter: Filter): Promise<object | undefined> {
  if (!fork) return undefined;
  // These are keyed by the names of tools, and a tool called `get_token` does not make its policy a secret.
  const { toolPolicyMap, sourceRunId, sourceCheckpointId, ...config } = fork.config;
  const block = fork.systemPromptAddition;
  const [head = '', policies] = block?.split(/(?=\ntoolPolicies: )/) ?? [];
  return {
    config: { sourceRunId, sourceCheckpointId, toolPolicyMap, ...(await filter(config)) },
    systemPromptAddition: block && (await filter(head)) + (policies ?? ''),
    ...pick(fork, ['divergedAt', 'endReason', 'staleCalls', 'missedCalls', 'rerunFrom']),
    ...(await filter(pick(fork, ['limit', 'standIns']))),
  };
}

async function* checkpointLines(
  header: CheckpointHeader,
  { shared, filter, files, asCase }: LineParts,
  isLast: boolean,
): AsyncGenerator<string> {
  const redacted: string[] = [];
  const idOf = (part: string, written: Written | undefined, isOwn = true): number | undefined => {
    if (written?.isRedacted && isOwn) redacted.push(part);
    return written?.id;
  };
  const { context: ref, boundary } = header;
  const isRequest = boundary === 'before_model_call';
  const trim = (prompt: unknown): unknown =>
    asCase && typeof prompt === 'string' ? asCase.systemPrompt(prompt) : prompt;
  const context = ref && {
    system: ref.system ? idOf('systemPrompt', yield* shared.content(ref.system, trim), isRequest) : undefined,
    tools: ref.tools ? idOf('tools', yield* shared.content(ref.tools), isRequest) : undefined,
    messages: idOf('context', yield* shared.conversation(ref), isRequest),
  };
  const ids: Record<string, number | undefined> = {};
  for (const field of CONTENT_FIELDS) {
    const hash = header.refs?.[field];
    if (!hash || (asCase && field === 'lookups')) continue;
    ids[field] = idOf(field, yield* shared.content(hash), field !== 'executedArgs' && field !== 'lookups');
  }
  if (isLast && asCase?.lookups.length) ids.lookups = yield* shared.added('lookups', asCase.lookups);
  // The first readers of version 1 pass over a field that they do not know, but refuse such a key in `refs`.
  const { executedArgs, lookups, ...refs } = ids;
  const recorded = header.workspace && asCase ? await asCase.snapshot(header.workspace) : header.workspace;
  const workspace = files && (yield* files.snapshot(recorded));
  yield lineOf({
    type: 'checkpoint',
    ...pick(header, CHECKPOINT_LABELS),
    context,
    refs,
    executedArgs,
    lookups,
    workspace,
    ...(await filter(pick(header, CHECKPOINT_TEXTS))),
    redacted: redacted.length > 0 ? redacted : undefined,
  });
}
