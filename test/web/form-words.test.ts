import { expect, test } from 'vitest';
import { termsSchema } from '../../src/experiments/running/request.ts';
import { validate } from '../../src/model/errors.ts';
import { parseAmount } from '../../web/viewer/numbers.ts';
import { AMOUNTS, inFormWords } from '../../web/viewer/refusals.ts';

test.each([
  ...[
    '20000',
    '20,000',
    '20.000',
    '20 000',
    '20\u202f000',
    "20'000",
    '20_000',
    '20k',
    ' 20 K ',
    '２００００',
    '0.02M',
  ].map((text) => ['maxTokens', text, 20_000]),
  ['maxTokens', '1.100k', 1100],
  ['maxTokens', ' ', undefined],
  ...['1.5', '1,5', '$1.50', '1.500'].map((text) => ['maxCost', text, 1.5]),
  ['maxCost', '0,125', 0.125],
  ['maxCost', '.5', 0.5],
  ['maxCost', '1,200.50', 1200.5],
  ['maxCost', '1.200,50', 1200.5],
  ['maxDurationMs', '0.5', 30_000],
  ['timeoutMs', '1.1', 1100],
])('%s reads %j as %d', (name, text, amount) => {
  expect(parseAmount(text, AMOUNTS[name])).toBe(amount);
});

test.each([
  ['maxTokens', 'many', 'Tokens: “many” is not a number.'],
  ['maxTokens', 'k', 'Tokens: “k” is not a number.'],
  ['maxTokens', '20,00,0', 'Tokens: “20,00,0” is not a number.'],
  ['maxTrials', '2.5', 'Trials: “2.5” is not a whole number.'],
  ['maxCost', '-1', 'Dollars: “-1” is below zero.'],
  ['maxDurationMs', '5m', 'Minutes: “5m” is not a number.'],
  ['maxTokens', '9000m', 'Tokens: “9000m” is too large.'],
])('%s refuses %j with the cause', (name, text, words) => {
  expect(() => parseAmount(text, AMOUNTS[name])).toThrow(words);
});

test.each([
  [{ maxDurationMs: 90_000_000 }, 'Minutes: must be at most 1,440'],
  [{ maxTrials: 0 }, 'Trials: must be more than 0'],
  [{ maxTrials: 2001 }, 'Trials: must be at most 2,000'],
])("the service's refusal of the budget %j has the form's name and unit", (budget, words) => {
  let refusal = '';
  try {
    validate(termsSchema, { budget }, 'input');
  } catch (error) {
    refusal = error.message;
  }
  expect(inFormWords(refusal)).toBe(words);
});

test.each([
  [
    'budget.maxDurationMs: 60 is too small to decide anything; one trial takes about 30000 ms',
    'Minutes: 0.001 is too small to decide anything; one trial takes about 0.5 minutes',
  ],
  ['expect.0.maxTokens: must not be empty', 'What ought to happen: must not be empty'],
  ['toolPolicies: re_execute needs a gateway', 'Tools: Execute needs a gateway'],
  ['pauseId: there is no pause "p"', 'There is no pause "p"'],
  ['The store is full: free some room.', 'The store is full: free some room.'],
])('%j is put in the words of the form', (refusal, words) => {
  expect(inFormWords(refusal)).toBe(words);
});
