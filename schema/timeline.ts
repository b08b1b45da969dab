import type { CheckpointHeader } from '../src/model/checkpoint.ts';
import { isModelStep, isToolStep, type ModelStep, type Step, stepsOf, type ToolStep } from '../src/model/steps.ts';

/** One run's checkpoints, and the steps that they pair into. */
export class Timeline {
  readonly checkpoints: readonly CheckpointHeader[];
  #steps: Step<CheckpointHeader>[] | undefined;
  #byId: Map<string, { checkpoint: CheckpointHeader; step?: Step<CheckpointHeader> }> | undefined;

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

  find(checkpointId: string): { checkpoint: CheckpointHeader; step?: Step<CheckpointHeader> } | undefined {
    if (!this.#byId) {
      this.#byId = new Map(this.checkpoints.map((checkpoint) => [checkpoint.checkpointId, { checkpoint }]));
      for (const step of this.steps) {
        for (const checkpoint of [step.before, step.after])
          if (checkpoint) this.#byId.set(checkpoint.checkpointId, { checkpoint, step });
      }
    }
    return this.#byId.get(checkpointId);
  }
}
