import { LRUCache } from 'lru-cache';
import { constant } from '../model/json.ts';
import type { ContentSource } from '../store/contracts/reader.ts';
import { readValues } from '../store/reading.ts';

/** A tool catalogue is the largest part of most requests, and the same for all the calls of an experiment. */
const recent = new LRUCache<string, unknown[]>({ max: 4 });

/** The catalogue under that hash, which callers share and must not change. Undefined if it is lost. */
export async function readCatalogue(source: ContentSource, hash: string | undefined): Promise<unknown[] | undefined> {
  if (hash === undefined) return [];
  const known = recent.get(hash);
  if (known) return known;
  const [tools] = await readValues(source, [hash]);
  if (tools === undefined) return undefined;
  const catalogue = constant(Array.isArray(tools) ? tools : []);
  recent.set(hash, catalogue);
  return catalogue;
}
