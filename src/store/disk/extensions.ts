import type { Extension, ExtensionHost, OpenExtension } from './extension.ts';
import { DiskFileStore } from './files/disk-file-store.ts';

/** The contents of workspace snapshots. */
export const openSnapshots: OpenExtension<DiskFileStore> = (host) => new DiskFileStore(host);

/** These open with every store, so that none misses a deletion. */
const BUILT_IN: OpenExtension[] = [openSnapshots];

/** The extensions of one open store. */
export class Extensions {
  readonly #host: ExtensionHost;
  readonly #open = new Map<OpenExtension, Extension>();

  constructor(host: ExtensionHost) {
    this.#host = host;
    for (const open of BUILT_IN) this.get(open);
  }

  get<T extends Extension>(open: OpenExtension<T>): T {
    const extension = this.#open.get(open) ?? open(this.#host);
    this.#open.set(open, extension);
    return extension as T;
  }

  get all(): Extension[] {
    return [...this.#open.values()];
  }

  get bytes(): number {
    return this.all.reduce((sum, extension) => sum + extension.bytes, 0);
  }

  async close(): Promise<void> {
    await Promise.allSettled(this.all.map(async (extension) => extension.close()));
  }
}
