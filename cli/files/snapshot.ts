import {
  FileBytesDocument,
  FileListingDocument,
  FilesBytesDocument,
  type ListedFileFragment,
} from '../generated/graphql.ts';
import { existing } from '../service/ids.ts';
import { collect } from '../service/pages.ts';
import type { Service } from '../service/service.ts';

/** A run's id, and the index of one of its checkpoints. */
export interface Place {
  id: string;
  index: number;
}

export interface Listed {
  cursor: string;
  node: ListedFileFragment;
}

/** Well within the service's limits on one answer. */
const BATCH_FILES = 200;
const BATCH_BYTES = 8 * 1024 * 1024;

export async function listFiles(service: Service, place: Place, under: string): Promise<Listed[]> {
  const { items } = await collect(async (page) => {
    const { run } = await service.request(FileListingDocument, { ...place, under, ...page });
    const { edges, pageInfo } = existing(run?.checkpoint?.workspace?.files, place.id);
    return { nodes: edges, pageInfo };
  });
  return items;
}

export async function readFile(service: Service, place: Place, path: string): Promise<Buffer> {
  const { run } = await service.request(FileBytesDocument, { ...place, path });
  return Buffer.from(existing(run?.checkpoint?.workspace?.file, place.id).base64 ?? '', 'base64');
}

/** Gives a function that reads a listed file, and fetches those after it in the same request. */
export function readAhead(
  service: Service,
  place: Place,
  under: string,
  listing: readonly Listed[],
): (path: string) => Promise<Buffer> {
  const positions = new Map(listing.map(({ node }, at) => [node.path, at]));
  let fetched = new Map<string, string | null>();
  return async (path) => {
    if (!fetched.has(path)) {
      const start = positions.get(path) ?? 0;
      let first = 0;
      let bytes = 0;
      for (const { node } of listing.slice(start, start + BATCH_FILES)) {
        bytes += node.size ?? 0;
        if (first > 0 && bytes > BATCH_BYTES) break;
        first += 1;
      }
      const after = listing[start - 1]?.cursor;
      const { run } = await service.request(FilesBytesDocument, { ...place, under, first, after });
      const { nodes } = existing(run?.checkpoint?.workspace?.files, place.id);
      fetched = new Map(nodes.map((node) => [node.path, node.base64]));
    }
    return Buffer.from(fetched.get(path) ?? '', 'base64');
  };
}
