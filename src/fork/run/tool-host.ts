import type { NestedCall, ToolOutcome } from '../../host/contract.ts';
import { backgroundIdOf } from '../../model/background-id.ts';
import { withTargetArgs } from '../../model/call-target.ts';
import type { ModelConfig } from '../../model/checkpoint.ts';
import { messageOf } from '../../model/errors.ts';
import { resultMessage } from '../../model/message.ts';
import type { CopyLocation, Snapshot } from '../../model/workspace.ts';
import type { PrivateCopy } from '../../workspace/workspaces.ts';
import type { CallDecider, DecidedCall } from '../decide/call-decider.ts';
import { untilAborted } from '../stop.ts';
import type { ForkWriter } from './fork-writer.ts';
import type { ForkJob } from './job.ts';

/** Only plain data can cross to the gateway's process. */
function locationOf({ dir, workspaceDir, lent, gitObjects, hidden, scratchDir }: PrivateCopy): CopyLocation {
  return { dir, workspaceDir, lent, gitObjects, hidden, scratchDir };
}

/** Has the host really run a fork's calls: in the real workspace, or in a private copy that is made at first need. */
export class ToolHost {
  readonly #job: ForkJob;
  readonly #out: ForkWriter;
  readonly #decider: CallDecider;
  readonly #liveModel: () => ModelConfig | undefined;
  #copy: Promise<PrivateCopy> | undefined;
  #copyTree: string | undefined;

  constructor(job: ForkJob, out: ForkWriter, decider: CallDecider, liveModel: () => ModelConfig | undefined) {
    this.#job = job;
    this.#out = out;
    this.#decider = decider;
    this.#liveModel = liveModel;
  }

  /** The real workspace as it is now, if those are the fork's files. */
  async realFiles(): Promise<Snapshot | undefined> {
    const { fork } = this.#job;
    const { workspaces } = this.#job.parts;
    const { workspaceDir } = fork.subject.facts;
    return fork.files && !fork.isolation && workspaceDir !== undefined
      ? workspaces?.scanToday(workspaceDir)
      : undefined;
  }

  /** Takes calls that are all to be executed, or all to be isolated. Gives their outcomes in order. */
  async run(calls: readonly DecidedCall[]): Promise<ToolOutcome[]> {
    const { runId, fork, recording, storage } = this.#job;
    const { tools, mayExecute } = this.#job.clearance;
    const { signal } = this.#job.lifetime;
    const action = calls[0]?.action ?? 'execute';
    if (!tools || (action === 'execute' && !mayExecute)) throw new Error('This fork was not cleared to run tools.');
    await storage.flush();
    const copy = action === 'isolate' ? await untilAborted(this.#currentCopy(), signal) : undefined;
    signal.throwIfAborted();
    const startedAt = Date.now();
    const work = tools.execute({
      forkRunId: runId,
      subject: fork.subject,
      liveModel: this.#liveModel(),
      calls: calls.map(({ due, paused }) => {
        // A file could show one set of arguments and hold another. What was shown is what runs.
        const args = paused?.resolution.args ?? (fork.subject.imported ? due.target.args : undefined);
        return args === undefined ? due.call : withTargetArgs(due.call, args);
      }),
      copy: copy && locationOf(copy),
      recordedBackgroundIds: Object.fromEntries(
        calls.flatMap(({ due }) => {
          const id = backgroundIdOf(due.recorded?.after?.result);
          return id === undefined ? [] : [[due.call.id, id]];
        }),
      ),
      admit: async (nested) => this.#admit(nested, action),
      nestedFinished: (toolCallId, { result, isError, limit }) => {
        if (signal.aborted || !this.#out.writer.toolCallIsOpen(toolCallId)) return;
        const message = resultMessage({ id: toolCallId, name: '' }, result, isError);
        this.#out.toolResult({ toolCallId, result: message, limit, isolated: copy && true });
      },
      onWaiting: (waitingFor) => {
        if (!signal.aborted) recording.note({ waitingFor });
      },
      signal,
    });
    const outcomes = await untilAborted(work, signal).catch((error: unknown) => {
      const cutShort = `The fork ended while this call was with the host, so it may have taken effect. ${messageOf(error)}`;
      for (const { call } of calls.map(({ due }) => due)) {
        const result = resultMessage(call, cutShort, true);
        this.#out.toolResult({
          toolCallId: call.id,
          result,
          durationMs: Date.now() - startedAt,
          isolated: copy && true,
        });
      }
      throw error;
    });
    const elapsed = Date.now() - startedAt;
    await this.#takeFiles(calls, copy);
    if (outcomes.some(({ result }) => backgroundIdOf(result) !== undefined))
      this.#decider.files.hasUnseenChanges = true;
    return calls.map(({ due }, at) => {
      const outcome = outcomes[at];
      if (!outcome) throw new Error(`The host gave no result for the call to "${due.target.toolName}".`);
      const durationMs = outcome.refused ? undefined : (outcome.durationMs ?? elapsed);
      return { ...outcome, result: resultMessage(due.call, outcome.result), durationMs };
    });
  }

  /** Ends what the fork left running, and removes its copy. */
  async close(): Promise<void> {
    const { runId, clearance, parts } = this.#job;
    try {
      await clearance.tools?.release(runId);
    } finally {
      // The checkpoints must keep the copy's snapshots before the copy lets go of them.
      if (this.#copy) await parts.store.writer.settled();
      await (await this.#copy?.catch(() => undefined))?.remove();
    }
  }

  async #currentCopy(): Promise<PrivateCopy> {
    const { fork } = this.#job;
    const { workspaces } = this.#job.parts;
    const { snapshot } = this.#decider.files;
    const { workspaceDir } = fork.subject.facts;
    if (!workspaces || !snapshot || workspaceDir === undefined) throw new Error("The fork's files are not known here.");
    this.#copyTree ??= snapshot.tree;
    this.#copy ??= workspaces.checkOut(snapshot, { workspaceDir });
    const copy = await this.#copy;
    if (copy.lent.length > 0) {
      this.#out.notice(
        "What was not recorded, such as ignored folders and large files, was lent from that day's workspace.",
      );
    }
    if (this.#copyTree !== snapshot.tree) await copy.moveTo(snapshot);
    return copy;
  }

  async #takeFiles(calls: readonly DecidedCall[], copy: PrivateCopy | undefined): Promise<void> {
    const { files } = this.#decider;
    if (!copy && this.#job.fork.isolation) return;
    // The calls have run, so their results are recorded even if the files cannot be.
    const unknown = (inexact: string): Snapshot | undefined => files.snapshot && { ...files.snapshot, inexact };
    const scanned = await (copy?.scan() ?? this.realFiles()).catch((error: unknown) => unknown(messageOf(error)));
    files.ran(calls, scanned ?? unknown('The workspace could not be scanned after a call had run there.'));
    if (copy) this.#copyTree = files.snapshot?.tree;
  }

  /** The host lets a running script's call through or blocks it, but takes no result in its place. */
  #admit(call: NestedCall, within: DecidedCall['action']): string | undefined {
    if (this.#job.lifetime.signal.aborted) return 'The fork has ended.';
    const { toolCallId, parentToolCallId, toolName, args, via } = call;
    const origin = this.#decider.admits(call, within) ? 'LIVE' : 'FORBIDDEN';
    this.#out.writer.toolCall({ toolCallId, parentToolCallId, toolName, args, via, origin });
    if (origin === 'LIVE') return undefined;
    const { policy } = this.#decider.ruleFor(call);
    const isForbidden = policy === 'forbid_replay';
    const why = isForbidden
      ? 'it is forbidden in this replay'
      : `its policy, ${policy}, cannot be applied inside another call`;
    const reason = `The tool "${toolName}" did not run: ${why}.`;
    const result = resultMessage({ id: toolCallId, name: toolName }, reason, true);
    this.#out.toolResult({
      toolCallId,
      origin,
      result,
      miss: isForbidden ? undefined : { action: 'error', difference: why },
    });
    return reason;
  }
}
