export interface CapturedOutput {
  /** The assistant message's content, with its tool calls and signatures. */
  content: unknown;
  finishReason?: string;
  usage?: unknown;
}

interface Capture {
  checkpointId: string;
  callIndex: number;
  output: CapturedOutput;
}

/** Hands a fork its source's recorded outputs, in call order. It holds them only while a fork replays them. */
export class ReplayProvider {
  readonly #captures = new Map<string, Map<number, Capture>>();
  readonly #forks = new Map<string, { sourceRunId: string; nextCall: number }>();

  /** `checkpointId` is the checkpoint from which this output is the next one. */
  storeCapture(runId: string, checkpointId: string, callIndex: number, output: CapturedOutput): void {
    const captures = this.#captures.get(runId) ?? new Map<number, Capture>();
    this.#captures.set(runId, captures.set(callIndex, { checkpointId, callIndex, output }));
  }

  /** Starts at the first output stored under that checkpoint, or at the run's first if none is. */
  enableReplayMode(forkRunId: string, sourceRunId: string, sourceCheckpointId: string): void {
    const first = this.#earliest(sourceRunId, (capture) => capture.checkpointId === sourceCheckpointId);
    this.#forks.set(forkRunId, { sourceRunId, nextCall: first?.callIndex ?? 0 });
  }

  isReplayMode(forkRunId: string): boolean {
    return this.#forks.has(forkRunId);
  }

  getNextCapturedOutput(forkRunId: string): CapturedOutput | undefined {
    const fork = this.#forks.get(forkRunId);
    if (!fork) return undefined;
    const next =
      this.#captures.get(fork.sourceRunId)?.get(fork.nextCall) ??
      this.#earliest(fork.sourceRunId, (capture) => capture.callIndex > fork.nextCall);
    if (next) fork.nextCall = next.callIndex + 1;
    return next?.output;
  }

  /** Frees the source's outputs too, once no other fork replays them. */
  disableReplayMode(forkRunId: string): void {
    const sourceRunId = this.#forks.get(forkRunId)?.sourceRunId;
    this.#forks.delete(forkRunId);
    if (sourceRunId === undefined || this.#forks.values().some((fork) => fork.sourceRunId === sourceRunId)) return;
    this.#captures.delete(sourceRunId);
  }

  #earliest(runId: string, fits: (capture: Capture) => boolean): Capture | undefined {
    return [...(this.#captures.get(runId)?.values() ?? [])].filter(fits).sort((a, b) => a.callIndex - b.callIndex)[0];
  }
}
