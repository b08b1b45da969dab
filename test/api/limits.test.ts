import { getIntrospectionQuery } from 'graphql';
import { describe, expect, it } from 'vitest';
import { eventually, startService } from '../support/service.ts';
import { TRANSPORTS } from '../support/transports.ts';
import { recordTurn } from '../support/turns.ts';

const nest = (field: string, depth: number, leaf = 'id') =>
  `${`${field} { `.repeat(depth)}${leaf}${' }'.repeat(depth)}`;
const doubling = Array.from(
  { length: 40 },
  (_, n) => `fragment f${n} on DebugRun { ${n < 39 ? `...f${n + 1} ...f${n + 1}` : 'id'} }`,
).join(' ');

describe.each(TRANSPORTS)('limits over %s', (name, send) => {
  const resultOf = async (payload) => {
    const stream = await send((await startService()).url, payload);
    await eventually(() => expect(stream.results).toHaveLength(1));
    return stream.results[0];
  };

  it.each([
    ['depth', { query: `{ run(id: "a") { ${nest('parent', 20)} } }` }, /fields deep, and the limit is 20/],
    ['depth of a subscription', { query: `subscription { runUpdated { ${nest('parent', 20)} } }` }, /fields deep/],
    ['page size', { query: '{ runs(first: 5000) { totalCount } }' }, /first: a page holds from 0 to 500/],
    [
      'page size in a variable',
      { query: 'query($n: Int = 1) { runs(last: $n) { totalCount } }', variables: { n: 501 } },
      /last: a page holds/,
    ],
    [
      'page size in a default',
      { query: 'query($n: Int = -1) { runs(first: $n) { totalCount } }' },
      /first: a page holds/,
    ],
    [
      'cost',
      { query: '{ runs(first: 500) { nodes { checkpoints(first: 500) { nodes { id } } } } }' },
      /the limit is 100000/,
    ],
    ['cost through fragments', { query: `{ run(id: "a") { ...f0 } } ${doubling}` }, /the limit is 100000/],
    ['query length', { query: `{ ${'authorized '.repeat(5000)} }` }, /4000 tokens/],
    [
      'nesting of variables',
      {
        query: 'query($v: ID!) { run(id: $v) { id } }',
        variables: { v: JSON.parse(`${'['.repeat(200)}${']'.repeat(200)}`) },
      },
      /nested deeper/,
    ],
  ])('refuse too great a %s', async (_, payload, message) => {
    const { data, errors } = await resultOf(payload);
    expect([data, errors[0].message]).toEqual([undefined, expect.stringMatching(message)]);
  });

  it('refuse an answer that grows too large, with one error', async () => {
    const { url, hooks } = await startService({ host: { limits: { answerCharacters: 10_000 } } });
    recordTurn(hooks, { runId: 'r1', systemPrompt: 'x'.repeat(2000) });
    const fields = 'checkpoints { nodes { systemPrompt } }';
    const queries = [
      `{ run(id: "r1") { ${fields} } }`,
      ...(name === 'HTTP' ? [] : [`subscription { runUpdated(after: "0") { ${fields} } }`]),
    ];
    for (const query of queries) {
      const stream = await send(url, { query });
      await eventually(() =>
        expect(stream.results[0]).toMatchObject({ errors: [{ extensions: { code: 'TOO_LARGE' } }] }),
      );
    }
  });

  it('refuse too large a body', async () => {
    const { url } = await startService({ host: { limits: { bodyBytes: 1000 } } });
    const stream = await send(url, { query: `{ authorized } # ${'x'.repeat(2000)}` });
    await eventually(() => expect(stream.refusal).toBe(name === 'WebSocket' ? 1009 : 413));
  });

  it("let GraphiQL's introspection through", async () => {
    const { data } = await resultOf({
      query: getIntrospectionQuery({ inputValueDeprecation: true, schemaDescription: true }),
    });
    expect(data.__schema.types.map((type) => type.name)).toContain('DebugRun');
  });
});
