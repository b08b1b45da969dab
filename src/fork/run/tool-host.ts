import type { NestedCall, ToolOutcome, ToolRequest } from '../../host/contract.ts';
import { withTargetArgs } from '../../model/call-target.ts';
import type { ModelConfig } from '../../model/checkpoint.ts';
import { messageOf } from '../../model/errors.ts';
import { resultMessage } from '../../model/message.ts';
import { backgroundIdOf } from '../../model/openclaw-results.ts';
import type { Snapshot } from '../../model/workspace.ts';
import { locationOf } from '../../workspace/copies/private-copy.ts';
import type { PrivateCopy } from '../../workspace/workspaces.ts';
import type { CallDecider, DecidedCall } from '../decide/call-decider.ts';
import { untilAborted } from '../stop.ts';
import { ForkCopy } from './fork-copy.ts';
import type { ForkWriter } from './fork-writer.ts';
import type { ForkJob } from './job.ts';
import { followRealChanges } from './real-changes.ts';

const NOT_CLEARED = 'This fork was not cleared to run tools.';
const NOT_SCANNED = 'The workspace could not be scanned after a call had run there.';

/** Has the host really run a fork's calls: in the real workspace, or in a private copy that is made at first need. */
export class ToolHost {
  readonly #job: ForkJob;
  readonly #out: ForkWriter;
  readonly #decider: CallDecider;
  readonly #liveModel: () => ModelConfig | undefined;
  readonly #copy: ForkCopy;

  constructor(job: ForkJob, out: ForkWriter, decider: CallDecider, liveModel: () => ModelConfig | undefined) {
    this.#job = job;
    this.#out = out;
    this.#decider = decider;
    this.#liveModel = liveModel;
    this.#copy = new ForkCopy(job, out, (calls, copy) =>
      this.#execute(calls, copy, { admit: async () => 'No script is run again.', nestedFinished: () => {} }),
    );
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

  /** Call this with the calls of each model output, and the files before them, once those that run have run. */
  noteAnswers(calls: readonly DecidedCall[], files: Snapshot | undefined): void {
    this.#copy.noteAnswers(calls, files);
  }

  /** Takes calls that are all to be executed, or all to be isolated. Gives their outcomes in order. */
  async run(calls: readonly DecidedCall[]): Promise<ToolOutcome[]> {
    const { storage, clearance, lifetime } = this.#job;
    const { signal } = lifetime;
    const { files } = this.#decider;
    const action = calls[0]?.action ?? 'execute';
    if (!clearance.allows(action)) throw new Error(NOT_CLEARED);
    await storage.flush();
    const copy = action === 'isolate' ? await untilAborted(this.#copy.at(files.snapshot), signal) : undefined;
    const scan = copy ? () => this.#copy.scan(copy) : await this.#realScanner(calls);
    signal.throwIfAborted();
    const startedAt = Date.now();
    const outcomes = await this.#execute(calls, copy, {
      admit: async (nested) => this.#admit(nested, action),
      nestedFinished: (toolCallId, { result, isError, limit }) => {
        if (signal.aborted || !this.#out.writer.toolCallIsOpen(toolCallId)) return;
        const message = resultMessage({ id: toolCallId, name: '' }, result, isError);
        this.#out.toolResult({ toolCallId, result: message, limit, isolated: copy && true });
      },
    }).catch((error: unknown) => {
      const limit = this.#copy.exceeded;
      const cutShort = `The fork ended while this call was with the host, so it may have taken effect. ${messageOf(error)}`;
      for (const { call } of calls.map(({ due }) => due)) {
        const result = resultMessage(call, limit?.message ?? cutShort, true);
        const durationMs = Date.now() - startedAt;
        this.#out.toolResult({ toolCallId: call.id, result, durationMs, limit, isolated: copy && true });
      }
      throw error;
    });
    const elapsed = Date.now() - startedAt;
    // The calls have run, so their results are recorded even if the files cannot be.
    const unknown = (inexact: string): Snapshot | undefined => files.snapshot && { ...files.snapshot, inexact };
    if (scan) files.ran(calls, (await scan().catch((error) => unknown(messageOf(error)))) ?? unknown(NOT_SCANNED));
    if (outcomes.some(({ result }) => backgroundIdOf(result) !== undefined)) files.hasUnseenChanges = true;
    return calls.map(({ due }, at) => {
      const outcome = outcomes[at];
      if (!outcome) throw new Error(`The host gave no result for the call to "${due.target.toolName}".`);
      const durationMs = outcome.refused ? undefined : (outcome.durationMs ?? elapsed);
      return { ...outcome, result: resultMessage(due.call, outcome.result), durationMs };
    });
  }

  /** A copy that is to be kept gets all that the fork did. */
  async finish(): Promise<void> {
    const { options, clearance, lifetime } = this.#job;
    if (!options.keepCopy || !clearance.tools || !this.#copy.mayHoldMore) return;
    await untilAborted(this.#copy.at(this.#decider.files.snapshot), lifetime.signal);
  }

  /** Ends what the fork left running, and lets go of its copy. */
  async close(): Promise<void> {
    try {
      await this.#job.clearance.tools?.release(this.#job.runId);
    } finally {
      await this.#copy.close();
    }
  }

  async #execute(
    calls: readonly DecidedCall[],
    copy: PrivateCopy | undefined,
    nested: Pick<ToolRequest, 'admit' | 'nestedFinished'>,
  ): Promise<ToolOutcome[]> {
    const { runId, fork, recording, clearance, lifetime } = this.#job;
    const { signal } = lifetime;
    if (!clearance.tools) throw new Error(NOT_CLEARED);
    const systemPrompt = copy && (await this.#promptWithSkills());
    signal.throwIfAborted();
    const work = clearance.tools.execute({
      ...nested,
      forkRunId: runId,
      subject: fork.subject,
      liveModel: this.#liveModel(),
      calls: calls.map(({ due, paused }) => {
        // A file could show one set of arguments and hold another. What was shown is what runs.
        const args = paused?.resolution.args ?? (fork.subject.imported ? due.target.args : undefined);
        return args === undefined ? due.call : withTargetArgs(due.call, args);
      }),
      copy: copy && locationOf(copy),
      systemPrompt,
      conversation: () => this.#out.messages(),
      recordedBackgroundIds: Object.fromEntries(
        calls.flatMap(({ due, reused }) => {
          const id = backgroundIdOf((reused ?? due.recorded)?.after?.result);
          return id === undefined ? [] : [[due.call.id, id]];
        }),
      ),
      onWaiting: (waitingFor) => {
        if (!signal.aborted) recording.note({ waitingFor });
      },
      signal,
    });
    return untilAborted(
      work.finally(() => copy?.checkLimits()),
      signal,
    );
  }

  /** The skills that it lists are readable in the copy, so it is never one that a file had a say in. */
  async #promptWithSkills(): Promise<string | undefined> {
    const { fork, borrowedAgent } = this.#job;
    return fork.subject.imported ? (await borrowedAgent)?.systemPrompt : this.#out.systemPrompt();
  }

  /** What gives the fork's files once these calls have run in the real workspace. Undefined if they stay as they are. */
  async #realScanner(calls: readonly DecidedCall[]): Promise<(() => Promise<Snapshot | undefined>) | undefined> {
    const { fork, parts } = this.#job;
    if (calls[0]?.action === 'look_up') return undefined;
    if (!fork.isolation) return () => this.realFiles();
    const own = this.#decider.files.snapshot;
    const { workspaceDir } = fork.subject.facts;
    const mayWrite = calls.some(({ call }) => call.kind !== 'lookup');
    if (!mayWrite || !own || !parts.workspaces || workspaceDir === undefined) return undefined;
    const withChanges = await followRealChanges(parts.workspaces, workspaceDir, calls);
    return () => withChanges(own);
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
