import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Checkpoint } from '../../src/model/checkpoint.ts';
import type { ForkConfig } from '../../src/model/fork-config.ts';
import type { DebugRun } from '../../src/model/run.ts';
import type { Gateway } from './gateway.ts';
import { answers, NEW_CONNECTION, waitFor } from './waiting.ts';

/** Talks to the Debug Service of a gateway over HTTP, with its token, as any outside tool would. */
export class DebugClient {
  readonly url: string;
  readonly #storeDir: string;

  constructor({ debugUrl, storeDir }: Pick<Gateway, 'debugUrl' | 'storeDir'>) {
    this.url = debugUrl;
    this.#storeDir = storeDir;
  }

  get token(): string {
    return readFileSync(join(this.#storeDir, '.token'), 'utf8').trim();
  }

  async ready(): Promise<void> {
    await waitFor('the Debug Service', () => answers(`${this.url}/health`));
  }

  /** A GET, or a POST if there is a body. Rejects on an error status, with the service's message. */
  async request<T>(path: string, body?: object | string): Promise<T> {
    const response = await fetch(this.url + path, {
      method: body === undefined ? 'GET' : 'POST',
      headers: { ...NEW_CONNECTION, authorization: `Bearer ${this.token}`, 'content-type': 'application/json' },
      body: typeof body === 'object' ? JSON.stringify(body) : body,
    });
    if (!response.ok) throw new Error(`${path} answered ${response.status}: ${await response.text()}`);
    return (await response.json()) as T;
  }

  async graphql<T>(query: string, variables: object = {}): Promise<T> {
    const { data, errors } = await this.request<{ data: T; errors?: unknown }>('/graphql', { query, variables });
    if (errors) throw new Error(JSON.stringify(errors));
    return data;
  }

  /** Newest first. */
  async runs(): Promise<DebugRun[]> {
    return (await this.request<{ runs: DebugRun[] }>('/runs?limit=500')).runs;
  }

  async checkpoints(runId: string): Promise<Checkpoint[]> {
    const path = `/runs/${encodeURIComponent(runId)}/checkpoints`;
    return (await this.request<{ checkpoints: Checkpoint[] }>(path)).checkpoints;
  }

  /** Waits until the newest run that matches has ended. */
  ended(matches: (run: DebugRun) => boolean): Promise<DebugRun> {
    return waitFor('a run to end', async () => {
      const run = (await this.runs()).find(matches);
      return run?.status !== 'running' && run;
    });
  }

  /** Starts a fork, and waits until it has ended. */
  async fork(config: ForkConfig): Promise<DebugRun> {
    const started = await this.request<DebugRun>('/fork', config);
    return this.ended(({ runId }) => runId === started.runId);
  }
}
