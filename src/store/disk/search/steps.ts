import { LRUCache } from 'lru-cache';
import type { CheckpointHeader } from '../../../model/checkpoint.ts';
import type { RunFilter } from '../../contracts/filter.ts';
import { type Searched, searchedIn, systemPromptIn, textUnder } from '../../search-text.ts';
import type { Pause } from '../background.ts';
import type { IndexKeeper } from '../index/index-keeper.ts';
import type { StoreParts } from '../parts.ts';

const REMEMBERED_PARENTS = 8;

export interface Step {
  header: CheckpointHeader;
  texts: Searched[];
  /** The key of the system prompt that starts here. */
  systemPrompt: string | undefined;
}

/** Reads checkpoints and their texts, for one search or one round of indexing. */
export class StepReader {
  readonly #parts: StoreParts & { keeper: IndexKeeper };
  readonly #pause: Pause;
  readonly #keysOfParents = new LRUCache<string, Set<string>>({ max: REMEMBERED_PARENTS });

  constructor(parts: StoreParts & { keeper: IndexKeeper }, pause: Pause) {
    this.#parts = parts;
    this.#pause = pause;
  }

  /** The checkpoints with these sequence numbers, in their order, as far as their runs match. */
  async *steps(seqs: readonly number[], filter: RunFilter | undefined): AsyncGenerator<Step> {
    const { cache, keeper } = this.#parts;
    const rows = seqs.length === 0 ? [] : await keeper.ask((index) => index.checkpointsAmong(seqs, filter));
    const byRun = Map.groupBy(rows, (row) => row.runId);
    const runOf = new Map(rows.map((row) => [row.seq, row.runId]));
    const steps = new Map<number, Step>();
    for (const seq of seqs) {
      const runId = runOf.get(seq) ?? '';
      // A run's checkpoints are taken together, because it can leave memory as soon as another is read.
      for (const row of byRun.get(runId) ?? []) {
        const header = cache.header(runId, row.seq);
        const run = cache.headers(runId);
        if (header)
          steps.set(row.seq, { header, texts: searchedIn(header, run), systemPrompt: systemPromptIn(header, run) });
      }
      byRun.delete(runId);
      const step = steps.get(seq);
      if (step && (step.texts.length > 0 || step.systemPrompt)) yield step;
      await this.#pause();
    }
  }

  /** Undefined if its content is lost. */
  textOf(key: string): Promise<string | undefined> {
    return textUnder(key, async (hash) => (await this.#parts.content.reader.read([hash], String))[0]);
  }

  /** The run's parent, if the step was inherited or replayed and the parent has all its texts. */
  copiedFrom({ header: { origin, runId }, texts }: Step): string | undefined {
    const { cache } = this.#parts;
    const parentId = origin === 'INHERITED' || origin === 'REPLAYED' ? cache.run(runId)?.parentRunId : undefined;
    if (typeof parentId !== 'string') return undefined;
    let keys = this.#keysOfParents.get(parentId);
    if (!keys) {
      const parent = cache.headers(parentId);
      keys = new Set(parent.flatMap((header) => searchedIn(header, parent).map(({ key }) => key)));
      this.#keysOfParents.set(parentId, keys);
    }
    return texts.every(({ key }) => keys.has(key)) ? parentId : undefined;
  }
}
