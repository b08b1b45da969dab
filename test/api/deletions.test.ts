import { describe, expect, it, vi } from 'vitest';
import { eventually, startService } from '../support/service.ts';
import { STREAMS } from '../support/transports.ts';
import { recordTurn } from '../support/turns.ts';
import { interceptReads } from './reads.ts';

/** Deletes the run just before the store's next read of that kind. */
function deleteBefore(store, method: string, runId: string) {
  let deleted: Promise<void>;
  interceptReads(store, method, (read) => {
    deleted ??= store.upkeep.deleteRun(runId);
    return deleted.then(read);
  });
}

async function withTwoRuns() {
  const service = await startService();
  recordTurn(service.hooks, { runId: 'kept' });
  recordTurn(service.hooks, { runId: 'doomed', steps: [{ calls: [{ tool: 'x', result: 'revenue of its own' }] }] });
  await service.store.current();
  return service;
}

describe('a run that is deleted during a read', () => {
  it.each(['/runs/doomed/checkpoints', '/runs/doomed/diff/kept'])(
    'is not found by %s, and is not empty',
    async (path) => {
      const { store, call } = await withTwoRuns();
      deleteBefore(store, 'headers', 'doomed');
      expect(await call(path)).toMatchObject({ status: 404, body: { error: { code: 'NOT_FOUND' } } });
    },
  );

  it('is sent whole once the answer has begun', async () => {
    const { store, call } = await withTwoRuns();
    const whole = (await call('/runs/doomed/checkpoints')).body;
    deleteBefore(store, 'values', 'doomed');
    expect((await call('/runs/doomed/checkpoints')).body).toEqual(whole);
    expect(await store.getRun('doomed')).toBeUndefined();
  });

  it.each(['headers', 'values'])('is null in a query that had yet to read its %s', async (method) => {
    const { store, graphql } = await withTwoRuns();
    deleteBefore(store, method, 'doomed');
    expect(await graphql('{ run(id: "doomed") { toolCalls { nodes { resultText } } } }')).toEqual({ run: null });
  });

  it('is left out of a search, which still gives the other hits', async () => {
    const { store, graphql } = await withTwoRuns();
    const found = async () =>
      new Set(
        (await graphql('{ search(text: "revenue") { nodes { run { id } checkpoint { id } } } }')).search.nodes.map(
          ({ run }) => run.id,
        ),
      );
    expect(await found()).toEqual(new Set(['kept', 'doomed']));
    const { textSearch } = store;
    const search = textSearch.search.bind(textSearch);
    vi.spyOn(textSearch, 'search').mockImplementationOnce(async (query) => {
      const hits = await search(query);
      await store.upkeep.deleteRun('doomed');
      return hits;
    });
    expect(await found()).toEqual(new Set(['kept']));
  });
});

describe.each(STREAMS)('runDeleted over %s', (_, open) => {
  it('announces what is deleted or pruned, and resumes from a cursor after a restart', async () => {
    const { url, graphql, signed, plugin, storeDir } = await withTwoRuns();
    const query = 'subscription ($after: String) { runDeleted(after: $after) { id cursor } }';
    const idsOf = ({ results }) => results.map(({ data }) => data.runDeleted.id);
    const stream = await open(url, { query });
    await eventually(async () =>
      expect((await graphql('{ recorderStatus { subscriberCount } }')).recorderStatus.subscriberCount).toBe(1),
    );

    await graphql('mutation { deleteRun(input: { runId: "doomed" }) { deletedRunId } }', {}, signed);
    await graphql('mutation { pruneRuns(input: { maxSizeMb: 0 }) { runIds } }', {}, signed);
    await eventually(() => expect(idsOf(stream)).toEqual(['doomed', 'kept']));

    await plugin.close();
    const after = stream.results[0].data.runDeleted.cursor;
    const resumed = await open((await startService({ storeDir })).url, { query, variables: { after } });
    await eventually(() => expect(idsOf(resumed)).toEqual(['kept']));
  });
});
