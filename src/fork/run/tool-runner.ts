import { targetOf, withTargetArgs } from '../../model/call-target.ts';
import type { Miss, ModelConfig, Origin, ToolCallRecord } from '../../model/checkpoint.ts';
import { messageOf } from '../../model/errors.ts';
import type { ForkConfig } from '../../model/fork-config.ts';
import { canonicalJson } from '../../model/json.ts';
import { blocksOf, isFailedResult, type Message, resultMessage } from '../../model/message.ts';
import { policyOf, ruleFor } from '../policies.ts';
import type { ForkSubject, NestedCall, ToolOutcome, ToolPort } from '../ports.ts';
import { type Cut, type DueCall, descendantsOf, type RecordedCall } from '../prepare/cut.ts';
import { hasLossyArgs } from '../prepare/plan.ts';
import { ForkStop, untilAborted } from '../stop.ts';
import type { Grounds, Interception, ToolIntercept } from '../tool-intercept.ts';
import type { Trail } from './fork-writer.ts';

export interface BatchParts {
  config: ForkConfig;
  cut: Cut;
  trail: Trail;
  intercept: ToolIntercept;
  subject: ForkSubject;
  /** Absent unless the fork was cleared to run tools. */
  port: ToolPort | undefined;
  liveModel(): ModelConfig | undefined;
  signal: AbortSignal;
}

interface Decided {
  due: DueCall;
  interception?: Interception;
  grounds?: Grounds;
  executes: boolean;
  outcome?: ToolOutcome;
}

const UNRECORDED = Number.MAX_SAFE_INTEGER / 2;

const seenByModel = (result: unknown): string => canonicalJson([blocksOf(result), isFailedResult(result)]);

/** Answers the tool calls of one model output, each as its policy says. Only a call that really runs reaches the host. */
export class ToolBatch {
  readonly #parts: BatchParts;
  readonly #callByRecord: Map<string | undefined, RecordedCall>;

  constructor(parts: BatchParts) {
    this.#parts = parts;
    this.#callByRecord = new Map(
      parts.cut.toolSteps.flatMap((step) => (step.after ? [[step.after.checkpointId, step]] : [])),
    );
  }

  /** Calls among `left` are started where the source started them, and not answered. */
  async run(calls: readonly DueCall[], left: readonly DueCall[] = []): Promise<void> {
    const decided: Decided[] = [];
    for (const due of calls) decided.push(left.includes(due) ? { due, executes: false } : await this.#decide(due));
    const stopper = decided.find((call) => call.grounds?.miss?.action === 'stop');
    if (stopper) {
      // Before any sibling runs: a fork that is about to stop should have no more effects.
      this.#start(stopper);
      await this.#finish(stopper, []);
      const problem = `No recorded result matches a call to "${stopper.due.target.toolName}": ${stopper.grounds?.miss?.difference}.`;
      throw new ForkStop('aborted', 'tool_miss', problem);
    }
    // The source's order, so that calls which ran one after another there do so here.
    const events = decided.flatMap((call) => {
      const { before, after, first } = call.due.recorded ?? {};
      const start = { call, isStart: true, order: first?.index ?? UNRECORDED };
      if (left.includes(call.due)) return before ? [start] : [];
      return [start, { call, isStart: false, order: after?.index ?? UNRECORDED + 1 }];
    });
    for (const { call, isStart } of events.sort((a, b) => a.order - b.order)) {
      this.#parts.signal.throwIfAborted();
      if (isStart) this.#start(call);
      else await this.#finish(call, decided);
    }
  }

  async #decide(due: DueCall): Promise<Decided> {
    const { intercept, trail, config } = this.#parts;
    const { toolName, args } = due.target;
    let interception = await intercept.check(trail.writer.runId, due.call.id, toolName, args);
    const grounds = intercept.groundsOf(trail.writer.runId, due.call.id);
    const asked = targetOf(due.call).toolName;
    if (!interception && hasLossyArgs(due, this.#parts.cut.source)) {
      interception = {
        intercepted: true,
        error: 'The arguments of this call were truncated or redacted, so it did not run.',
      };
    } else if (!interception && asked !== toolName && policyOf(config, asked) !== 're_execute') {
      interception = { intercepted: true, error: `This call names "${asked}", which may not run in this replay.` };
    }
    return { due, interception, grounds, executes: !interception };
  }

  #originOf({ executes, grounds, interception, outcome }: Decided): Origin {
    if (executes) return outcome?.refused ? 'FORBIDDEN' : 'LIVE';
    if (!interception || grounds?.record) return 'REPLAYED';
    return grounds?.policy === 'mock_result' ? 'MOCKED' : 'FORBIDDEN';
  }

  #start(call: Decided): void {
    const { due } = call;
    const { trail } = this.#parts;
    if (due.started) return;
    due.started = true;
    if (due.recorded?.before && !due.edited) trail.copy(due.recorded.before, this.#originOf(call));
    else
      trail.writer.toolCall({
        toolCallId: due.call.id,
        ...due.target,
        origin: due.edited ? 'EDITED' : this.#originOf(call),
      });
  }

  async #finish(call: Decided, batch: readonly Decided[]): Promise<void> {
    const { trail } = this.#parts;
    const { due, interception, grounds } = call;
    if (call.executes && !call.outcome)
      await this.#execute(batch.filter((other) => other.executes && other.due.started && !other.outcome));
    const reused = this.#recordedAs(grounds?.record);
    if (reused) this.#replayNested(reused, due.call.id);
    if (reused?.after && reused === due.recorded) {
      trail.copy(reused.after, 'REPLAYED');
      return;
    }
    const result = call.outcome?.result ?? answerOf(due, interception);
    const checkpointId = trail.writer.toolResult({
      ...{
        toolCallId: due.call.id,
        result,
        origin: this.#originOf(call),
        miss: this.#missOf(grounds),
        lossy: reused?.after?.lossy,
      },
      durationMs: call.outcome?.durationMs ?? grounds?.record?.durationMs,
    });
    const recorded = due.recorded?.after;
    if (!recorded || seenByModel(recorded.result) !== seenByModel(result)) trail.divergeAt(checkpointId);
  }

  #recordedAs(record: ToolCallRecord | undefined): RecordedCall | undefined {
    return record && this.#callByRecord.get(record.checkpointId);
  }

  #missOf(grounds: Grounds | undefined): Miss | undefined {
    const miss = grounds?.miss;
    return (
      miss && { action: miss.action, difference: miss.difference, nearestCallId: this.#recordedAs(miss.nearest)?.id }
    );
  }

  #replayNested(reused: RecordedCall, toolCallId: string): void {
    const checkpoints = descendantsOf(reused).flatMap((step) => [step.before ?? [], step.after ?? []].flat());
    for (const checkpoint of checkpoints.sort((a, b) => a.index - b.index)) {
      const isChild = checkpoint.parentToolCallId === reused.first.toolCallId;
      this.#parts.trail.copy(checkpoint, 'REPLAYED', isChild ? { parentToolCallId: toolCallId } : {});
    }
  }

  async #execute(calls: readonly Decided[]): Promise<void> {
    const { port, subject, signal, trail } = this.#parts;
    if (!port) throw new Error('This fork was not cleared to run tools.');
    const startedAt = Date.now();
    const work = port.execute({
      forkRunId: trail.writer.runId,
      subject,
      liveModel: this.#parts.liveModel(),
      // A file could show one set of arguments and hold another. What was shown is what runs.
      calls: calls.map(({ due }) => (subject.imported ? withTargetArgs(due.call, due.target.args) : due.call)),
      admit: async (nested) => this.#admit(nested),
      nestedFinished: (toolCallId, { result, isError }) => {
        if (signal.aborted || !trail.writer.toolCallIsOpen(toolCallId)) return;
        trail.writer.toolResult({ toolCallId, result: resultMessage({ id: toolCallId, name: '' }, result, isError) });
      },
      signal,
    });
    const outcomes = await untilAborted(work, signal).catch((error: unknown) => {
      const cutShort = `The fork ended while this call was with the host, so it may have taken effect. ${messageOf(error)}`;
      for (const { call } of calls.map(({ due }) => due)) {
        trail.writer.toolResult({
          toolCallId: call.id,
          result: resultMessage(call, cutShort, true),
          durationMs: Date.now() - startedAt,
        });
      }
      throw error;
    });
    for (const [at, call] of calls.entries()) {
      const outcome = outcomes[at];
      if (!outcome) throw new Error(`The host gave no result for the call to "${call.due.target.toolName}".`);
      const durationMs = outcome.refused ? undefined : (outcome.durationMs ?? Date.now() - startedAt);
      call.outcome = { ...outcome, result: resultMessage(call.due.call, outcome.result), durationMs };
    }
  }

  /** The host lets a running script's call through or blocks it, but takes no result in its place. */
  #admit({ toolCallId, parentToolCallId, toolName, args, via }: NestedCall): string | undefined {
    const { config, signal, trail } = this.#parts;
    if (signal.aborted) return 'The fork has ended.';
    const { policy } = ruleFor(config, toolName, args);
    const origin = policy === 're_execute' ? 'LIVE' : 'FORBIDDEN';
    trail.writer.toolCall({ toolCallId, parentToolCallId, toolName, args, via, origin });
    if (origin === 'LIVE') return undefined;
    const why =
      policy === 'forbid_replay'
        ? 'it is forbidden in this replay'
        : `its policy, ${policy}, cannot be applied inside another call`;
    const reason = `The tool "${toolName}" did not run: ${why}.`;
    trail.writer.toolResult({
      toolCallId,
      origin,
      result: resultMessage({ id: toolCallId, name: toolName }, reason, true),
    });
    return reason;
  }
}

function answerOf({ call }: DueCall, interception: Interception): Message {
  return interception && 'error' in interception
    ? resultMessage(call, interception.error, true)
    : resultMessage(call, interception?.result);
}
