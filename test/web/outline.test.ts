import { expect, test } from 'vitest';
import { columnsOf, numbered, stretchAround, turnName } from '../../web/viewer/sessions/outline.ts';

const turnsOf = (ids) => [...ids].map((id) => ({ id }));

test('the branches of a turn share its number, and the turn after one follows on from it', () => {
  const figures = new Map(Object.entries({ c: { branchedFrom: { id: 'b' } }, d: { branchedFrom: { id: 'c' } } }));
  expect(numbered(turnsOf('abcde'), figures).map(turnName)).toEqual([
    'Turn 1',
    'Turn 2, branch 1',
    'Turn 2, branch 2',
    'Turn 2, branch 3',
    'Turn 3',
  ]);
});

test.each([
  [-1, 3, [0, 3]],
  [-1, 1000, [950, 1000]],
  [0, 1000, [0, 50]],
  [500, 1000, [475, 525]],
  [999, 1000, [950, 1000]],
])('at turn %d of %d, the stretch is %j', (at, total, stretch) => {
  expect(stretchAround(at, total)).toEqual(stretch);
});

test("a long session's chart keeps its peak, wherever that is, and has no height where nothing was counted", () => {
  const turns = numbered(turnsOf(Array(1000).keys()));
  const tokensAt = (id) => (id < 100 ? null : id === 987 ? 150_000 : 9000);
  const figures = new Map(turns.map(({ id }) => [id, { peakContextTokens: tokensAt(id), compactions: [] }]));
  const columns = columnsOf(turns, figures);
  expect([columns.length <= 80, columns[0].tokens]).toEqual([true, null]);
  expect(columns.filter(({ tokens }) => tokens > 9000)).toMatchObject([{ turn: { number: 988 }, tokens: 150_000 }]);
});
