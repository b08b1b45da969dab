import { type CheckpointHeader, CONTENT_FIELDS } from '../model/checkpoint.ts';
import type { DebugRun } from '../model/run.ts';
import type { StoreBackend } from '../store/backend.ts';
import { createPacer } from '../util/pacer.ts';
import { ContentLines, type Filter, lineOf, type Written } from './content-lines.ts';

/** A run as it stood when the export began: it may still be going. */
export interface RunSnapshot {
  run: DebugRun;
  checkpoints: number;
}

/** Previews are left out, since one can end in the middle of a secret, and so is all that only this machine can use. */
export async function* runLines(backend: StoreBackend, runs: RunSnapshot[], filter: Filter): AsyncGenerator<string> {
  const shared = new ContentLines(backend, filter);
  const pace = createPacer();
  for (const { run, checkpoints } of runs) {
    const prompt = run.prompt && (yield* shared.content(run.prompt.ref)).id;
    const reply = run.reply && (yield* shared.content(run.reply.ref)).id;
    const { runId, parentRunId, mode, status, startedAt, endedAt, model, coarse, incomplete } = run;
    const { agentId, sessionKey, sessionId, trigger, channel, thinkingLevel, runtime, error, notices } = run;
    yield lineOf({
      ...{ type: 'run', runId, parentRunId, mode, status, startedAt, endedAt, model, coarse, incomplete },
      ...{ agentId, sessionId, trigger, channel, thinkingLevel, runtime, prompt, reply, checkpoints },
      ...(await filter({ sessionKey, error, notices })),
      fork: await forkOf(run, filter),
    });
    const [headers = []] = await backend.headers([runId]);
    for (const header of headers.slice(0, checkpoints)) {
      yield* checkpointLines(header, shared, filter);
      await pace();
    }
  }
}

async function forkOf({ fork }: DebugRun, filter: Filter): Promise<object | undefined> {
  if (!fork) return undefined;
  // These are keyed by the names of tools, and a tool called `get_token` does not make its policy a secret.
  const { toolPolicyMap, sourceRunId, sourceCheckpointId, ...config } = fork.config;
  const { systemPromptAddition: block, divergedAt, endReason } = fork;
  const [head = '', policies] = block?.split(/(?=\ntoolPolicies: )/) ?? [];
  return {
    config: { sourceRunId, sourceCheckpointId, toolPolicyMap, ...(await filter(config)) },
    systemPromptAddition: block && (await filter(head)) + (policies ?? ''),
    ...{ divergedAt, endReason },
  };
}

async function* checkpointLines(
  header: CheckpointHeader,
  shared: ContentLines,
  filter: Filter,
): AsyncGenerator<string> {
  const redacted: string[] = [];
  const idOf = (part: string, written: Written | undefined, isOwn = true): number | undefined => {
    if (written?.isRedacted && isOwn) redacted.push(part);
    return written?.id;
  };
  const { context: ref, boundary } = header;
  const isRequest = boundary === 'before_model_call';
  const context = ref && {
    system: ref.system ? idOf('systemPrompt', yield* shared.content(ref.system), isRequest) : undefined,
    tools: ref.tools ? idOf('tools', yield* shared.content(ref.tools), isRequest) : undefined,
    messages: idOf('context', yield* shared.conversation(ref), isRequest),
  };
  const refs: Record<string, number | undefined> = {};
  for (const field of CONTENT_FIELDS) {
    const hash = header.refs?.[field];
    if (hash) refs[field] = idOf(field, yield* shared.content(hash));
  }
  const { checkpointId, runId, origin, createdAt, attempt, model, finishReason, usage, durationMs } = header;
  const { toolCallId, toolName, via, parentToolCallId, isError, lossy, error, miss, edits } = header;
  yield lineOf({
    ...{ type: 'checkpoint', checkpointId, runId, boundary, origin, createdAt, attempt, model, finishReason, usage },
    ...{ durationMs, toolCallId, toolName, via, parentToolCallId, isError, lossy, context, refs },
    ...(await filter({ error, miss, edits })),
    redacted: redacted.length > 0 ? redacted : undefined,
  });
}
