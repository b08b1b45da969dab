import { MIB } from '../../client/amounts.ts';
import { UserError } from '../../model/errors.ts';
import type { Store } from '../../store/contracts/store.ts';
import { diskIsLow } from '../../store/disk-room.ts';
import { forkQuotaIsFull, makeRoomForForks } from '../../store/fork-quota.ts';
import type { ForkRecording } from '../fork-engine.ts';
import { ForkStop } from '../stop.ts';

type GuardedStore = Pick<Store, 'storeDir' | 'reader' | 'writer' | 'upkeep' | 'experiments'>;

/** How much a fork may write before it waits for the store, and so by how much it can pass the quota. */
const UNCHECKED_BYTES = 4 * MIB;

export async function requireRoomForForks(store: GuardedStore, quotaMb: number): Promise<void> {
  if (!(await makeRoomForForks(store, quotaMb))) throw new UserError('QUOTA_EXCEEDED', forkQuotaIsFull(quotaMb));
  if ((await store.upkeep.status()).disk?.spareBytes === 0) throw diskIsLow('forks and trials have stopped');
}

/** Stops a fork whose steps cannot be stored, before it has further effects that nobody would learn of. */
export class StorageGuard {
  readonly #store: GuardedStore;
  readonly #recording: ForkRecording;
  readonly #quotaMb: number;
  #checkedBytes = 0;

  constructor(store: GuardedStore, recording: ForkRecording, quotaMb: number) {
    this.#store = store;
    this.#recording = recording;
    this.#quotaMb = quotaMb;
  }

  /** Cheap enough for every step: it waits only once much has been written. */
  keepUp(): Promise<void> | undefined {
    if (this.#recording.bytes() - this.#checkedBytes < UNCHECKED_BYTES) return undefined;
    this.#checkedBytes = this.#recording.bytes();
    return this.flush().then(() => requireRoomForForks(this.#store, this.#quotaMb));
  }

  /** Resolves once every step so far is stored. */
  async flush(): Promise<void> {
    await this.#store.writer.settled();
    const failure = this.#store.writer.failureOf(this.#recording.writer.runId);
    if (failure !== undefined)
      throw new ForkStop('failed', 'error', `The fork's steps could not be stored: ${failure}`);
  }
}
