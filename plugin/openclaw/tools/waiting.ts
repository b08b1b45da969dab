import { onAgentEvent } from 'openclaw/plugin-sdk/agent-harness-runtime';

/** The exec approvals that one batch of calls waits for. */
export class PendingApprovals {
  readonly #ids = new Set<string>();
  readonly #tell: (what: string | undefined) => void;

  constructor(tell: (what: string | undefined) => void) {
    this.#tell = tell;
  }

  add(id: string): void {
    this.#ids.add(id);
    this.#announce();
  }

  delete(id: string): void {
    if (this.#ids.delete(id)) this.#announce();
  }

  /** Follows the approvals that the host asks for in a run, until the function that it gives is called. */
  follow(runId: string): () => void {
    const stop = onAgentEvent(({ runId: eventRunId, stream, data }) => {
      if (eventRunId !== runId || stream !== 'lifecycle') return;
      if (data.phase === 'waiting-approval') this.add(String(data.approvalId));
      if (data.phase === 'approval-resolved') this.delete(String(data.approvalId));
    });
    return () => {
      stop();
      for (const id of this.#ids) this.delete(id);
    };
  }

  #announce(): void {
    this.#tell(this.#ids.size === 0 ? undefined : `exec approval ${[...this.#ids].join(', ')}`);
  }
}
