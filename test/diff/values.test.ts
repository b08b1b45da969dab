import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { describeChanges, jsonChanges } from '../../src/diff/json-changes.ts';
import { textDiff } from '../../src/diff/text-diff.ts';
import { canonicalJson } from '../../src/model/json.ts';

test('one inserted item is one change, and an odd key is quoted', () => {
  expect(jsonChanges({ 'a b': [1, 2, 3] }, { 'a b': [1, 9, 2, 3] })).toEqual([
    { path: '$["a b"][1]', kind: 'added', b: 9 },
  ]);
});

test('changes are bounded in number and size, and a long string shows its difference', () => {
  expect(jsonChanges(Array(500).fill(0), Array(500).fill(1))).toHaveLength(100);
  const [change] = jsonChanges(`${'x'.repeat(50_000)}old`, `${'x'.repeat(50_000)}new`);
  expect(change.b).toMatch(/^…x{250}new$/);
});

test('values have changes exactly when they differ, and are described on one line', async () => {
  const property = fc.property(fc.jsonValue(), fc.jsonValue(), (a, b) => {
    expect(jsonChanges(a, structuredClone(a))).toEqual([]);
    expect(jsonChanges(a, b).length > 0).toBe(canonicalJson(a) !== canonicalJson(b));
    expect(describeChanges(jsonChanges(a, b))).toMatch(/^\P{Cc}{1,600}$/u);
  });
  await fc.assert(property, { seed: 2 });
});

test('the hunks give back both texts, and split no character', async () => {
  const text = fc.string({ unit: fc.constantFrom('a', 'b', ' ', '\n', '😀', '😁', 'x'.repeat(90)) });
  const property = fc.property(text, text, (a, b) => {
    const { hunks } = textDiff(a, b);
    const without = (kind) => hunks.flatMap((hunk) => (hunk.kind === kind ? [] : hunk.text)).join('');
    expect([without('added'), without('removed')]).toEqual([a, b]);
    expect(hunks.every((hunk) => hunk.text.isWellFormed())).toBe(true);
  });
  await fc.assert(property, { seed: 3, numRuns: 500 });
});
