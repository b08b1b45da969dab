import { DETECTORS_VERSION } from '../../findings/find.ts';
import type { CheckpointHeader } from '../../model/checkpoint.ts';
import type { DebugRun } from '../../model/run.ts';

/** Two gateways can have the same run id or session key, so in the fleet each ends in its gateway's name. */
export class FleetNames {
  readonly #gateway: string;

  constructor(gateway: string) {
    this.#gateway = gateway;
  }

  id<Id extends string | undefined>(id: Id): Id {
    return (typeof id === 'string' ? `${id}@${this.#gateway}` : id) as Id;
  }

  run(run: DebugRun): DebugRun {
    const { fork } = run;
    return {
      ...run,
      gateway: this.#gateway,
      markedWith: DETECTORS_VERSION,
      runId: this.id(run.runId),
      parentRunId: this.id(run.parentRunId),
      spawnedByRunId: this.id(run.spawnedByRunId),
      sessionKey: this.id(run.sessionKey),
      sessionId: run.sessionKey === undefined ? this.id(run.sessionId) : run.sessionId,
      noWorkspace: run.noWorkspace ?? `Workspace files stay on the gateway "${this.#gateway}".`,
      fork: fork && {
        ...fork,
        rootRunId: this.id(fork.rootRunId),
        divergedAt: this.id(fork.divergedAt),
        carriedFrom: this.id(fork.carriedFrom),
        config: fork.config && {
          ...fork.config,
          sourceRunId: this.id(fork.config.sourceRunId),
          sourceCheckpointId: this.id(fork.config.sourceCheckpointId),
        },
      },
    };
  }

  checkpoint(header: CheckpointHeader): CheckpointHeader {
    const { miss } = header;
    return {
      ...header,
      runId: this.id(header.runId),
      checkpointId: this.id(header.checkpointId),
      laterTurnOf: this.id(header.laterTurnOf),
      miss: miss && { ...miss, nearestCallId: this.id(miss.nearestCallId) },
      workspace: undefined,
    };
  }
}
