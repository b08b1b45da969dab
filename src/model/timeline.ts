import type { CheckpointHeader } from './checkpoint.ts';
import { isModelStep, isToolStep, type ModelStep, type Step, stepsOf, type ToolStep } from './steps.ts';

/** One run's checkpoints, and the steps that they pair into. Each view of them is made only when it is asked for. */
export class Timeline {
  readonly checkpoints: readonly CheckpointHeader[];
  #steps: Step<CheckpointHeader>[] | undefined;
  #byId: Map<string, CheckpointHeader> | undefined;
  readonly #stepsByIndex = new Map<number, Step<CheckpointHeader>>();

  constructor(checkpoints: readonly CheckpointHeader[]) {
    this.checkpoints = checkpoints;
  }

  get steps(): Step<CheckpointHeader>[] {
    this.#steps ??= stepsOf(this.checkpoints);
    return this.#steps;
  }

  get toolCalls(): ToolStep<CheckpointHeader>[] {
    return this.steps.filter(isToolStep);
  }

  get modelCalls(): ModelStep<CheckpointHeader>[] {
    return this.steps.filter(isModelStep);
  }

  checkpoint(checkpointId: string): CheckpointHeader | undefined {
    this.#byId ??= new Map(this.checkpoints.map((checkpoint) => [checkpoint.checkpointId, checkpoint]));
    return this.#byId.get(checkpointId);
  }

  /** The last `before_model_call` at or before this index. */
  modelCallStart(index: number): CheckpointHeader | undefined {
    let at = Math.min(index, this.checkpoints.length - 1);
    while (at >= 0 && this.checkpoints[at]?.boundary !== 'before_model_call') at -= 1;
    return this.checkpoints[at];
  }

  /**
   * The step that a checkpoint begins or ends. No step reaches past the start of the next model call, so only that
   * stretch is paired, and an event of a subscription costs the same however long its run is.
   */
  stepAt({ index }: CheckpointHeader): Step<CheckpointHeader> | undefined {
    if (!this.#stepsByIndex.has(index)) {
      let end = index + 1;
      while (end < this.checkpoints.length && this.checkpoints[end]?.boundary !== 'before_model_call') end += 1;
      // The next model call's start shows which calls were abandoned.
      for (const step of stepsOf(this.checkpoints.slice(this.modelCallStart(index)?.index ?? 0, end + 1))) {
        for (const checkpoint of [step.before, step.after])
          if (checkpoint && checkpoint.index < end) this.#stepsByIndex.set(checkpoint.index, step);
      }
    }
    return this.#stepsByIndex.get(index);
  }
}
