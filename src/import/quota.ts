import { inMib } from '../client/amounts.ts';
import { UserError } from '../model/errors.ts';
import { type Content, unstoredLinks } from '../recording/content.ts';
import type { NewCheckpoint } from '../recording/write.ts';
import { diskIsLow } from '../store/disk-room.ts';
import type { StoredObject } from '../store/file-store.ts';
import type { StoredParts } from './format.ts';

/** A folder or a file takes whole blocks of the disk, which is most of what a short run costs. */
const BLOCK = 4096;
/** What the store's databases spend on each of these, beside its text. */
const ROW_BYTES = { run: 1024, checkpoint: 96, content: 96, link: 96, file: 160 };

const inBlocks = (bytes: number): number => Math.ceil(bytes / BLOCK) * BLOCK;

/** Adds up the room that a run will take on disk, without counting on compression. */
export class RunSize {
  #databases = ROW_BYTES.run;
  #record = 1024;
  #checkpoints = 0;
  #ledger = 0;

  get bytes(): number {
    return BLOCK + inBlocks(this.#record) + inBlocks(this.#checkpoints) + inBlocks(this.#ledger) + this.#databases;
  }

  /** The part that a later run would take over with the conversation. */
  get contentBytes(): number {
    return this.#databases - ROW_BYTES.run;
  }

  /** Lets go of the parts, as the store would, so that each is counted once. */
  addParts({ contents = [], conversation }: StoredParts): void {
    for (const content of contents) this.#addContent(content);
    for (const { link, message } of unstoredLinks(conversation)) {
      this.#addContent(message);
      this.#databases += ROW_BYTES.link;
      link.unstored = undefined;
    }
  }

  addCheckpoint(checkpoint: NewCheckpoint): void {
    const length = Buffer.byteLength(JSON.stringify(checkpoint));
    this.#checkpoints += length;
    this.#databases += ROW_BYTES.checkpoint;
    if (checkpoint.boundary === 'after_tool_call') this.#ledger += length;
  }

  addToRecord(fields: object): void {
    this.#record += Buffer.byteLength(JSON.stringify(fields));
  }

  #addContent(content: Content): void {
    if (content.json !== undefined) this.#databases += Buffer.byteLength(content.json) + ROW_BYTES.content;
    content.json = undefined;
  }
}

export const sizeOfFiles = (objects: readonly StoredObject[]): number =>
  objects.reduce((sum, { data }) => sum + data.length + ROW_BYTES.file, 0);

export interface Quota {
  limit: number;
  used: number;
  /** What the disk can spare. */
  room: number;
}

export function requireRoom({ limit, used, room }: Quota, addedBytes: number): void {
  if (addedBytes > room) throw diskIsLow('nothing was imported');
  if (addedBytes === 0 || used + addedBytes <= limit) return;
  throw new UserError(
    'QUOTA_EXCEEDED',
    `Imported runs take ${inMib(used)} of their quota of ${inMib(limit)}, and this file needs at least ` +
      `${inMib(addedBytes)} more. Delete some, or raise importQuotaMb. Nothing was imported.`,
  );
}
