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
  /** By run, then by checkpoint and call. */
  readonly #captures = new Map<string, Map<string, Capture>>();
  readonly #forks = new Map<
    string,
    { sourceRunId: string; checkpointId: string; outputs?: Iterator<Capture, undefined> }
  >();

  /** `checkpointId` is the checkpoint from which this output is the next one. Equal indexes keep the order of storing. */
  storeCapture(runId: string, checkpointId: string, callIndex: number, output: CapturedOutput): void {
    const captures = this.#captures.get(runId) ?? new Map<string, Capture>();
    this.#captures.set(runId, captures.set(`${callIndex} ${checkpointId}`, { checkpointId, callIndex, output }));
  }

  /** Starts at the first output stored under that checkpoint, or at the run's first if none is. */
  enableReplayMode(forkRunId: string, sourceRunId: string, sourceCheckpointId: string): void {
    this.#forks.set(forkRunId, { sourceRunId, checkpointId: sourceCheckpointId });
  }

  isReplayMode(forkRunId: string): boolean {
    return this.#forks.has(forkRunId);
  }

  getNextCapturedOutput(forkRunId: string): CapturedOutput | undefined {
    const fork = this.#forks.get(forkRunId);
    if (!fork) return undefined;
    if (!fork.outputs) {
      const inOrder = [...(this.#captures.get(fork.sourceRunId)?.values() ?? [])].sort(
        (a, b) => a.callIndex - b.callIndex,
      );
      const first = inOrder.findIndex((capture) => capture.checkpointId === fork.checkpointId);
      fork.outputs = inOrder.slice(Math.max(first, 0)).values();
    }
    return fork.outputs.next().value?.output;
  }

  /** Frees the source's outputs too, once no other fork replays them. */
  disableReplayMode(forkRunId: string): void {
    const sourceRunId = this.#forks.get(forkRunId)?.sourceRunId;
    this.#forks.delete(forkRunId);
    if (sourceRunId === undefined || this.#forks.values().some((fork) => fork.sourceRunId === sourceRunId)) return;
    this.#captures.delete(sourceRunId);
  }
}
