import { expect, test, vi } from 'vitest';
import {
  geometricDecline,
  gradualDecline,
  noCause,
  plantedGuess,
  plantedSection,
  plantedStep,
  sectionInRun,
  sectionSearch,
  shortDecline,
  simulate,
  steepeningDecline,
  stepSearch,
  twoDrops,
  wholeSearch,
} from '../../bench/work/blame-simulation.ts';
import { differencesOf } from '../../src/experiments/results.ts';
import { searchBlindly } from '../../src/experiments/search/cause.ts';
import { contextSections, textOfSection, withoutSections } from '../../src/experiments/search/context.ts';
import { proveGuesses } from '../../src/experiments/search/proof.ts';
import { eValue, thresholdFor } from '../../src/experiments/search/sequential-test.ts';
import { binomialTest, fisherTest, rateOf } from '../../src/experiments/statistics.ts';

vi.setConfig({ testTimeout: 120_000 });

const tally = (passed: number, failed: number) => ({ passed, failed });

test('the statistics give the textbook values', () => {
  expect(rateOf(tally(8, 2))).toEqual({ value: 0.8, low: expect.closeTo(0.4902, 4), high: expect.closeTo(0.9433, 4) });
  expect(rateOf(tally(0, 10))).toEqual({ value: 0, low: 0, high: expect.closeTo(0.2775, 4) });
  expect(rateOf(tally(0, 0))).toBeUndefined();
  // The lady who tasted tea.
  expect(fisherTest(tally(4, 0), tally(0, 4))).toBeCloseTo(1 / 70);
  expect(fisherTest(tally(3, 1), tally(1, 3))).toBeCloseTo(17 / 70);
  expect(binomialTest(tally(9, 1), 0.5)).toBeCloseTo(11 / 1024);
});

test('a lead that would do for one pair of variants does not do for many', () => {
  const variant = (passed: number) => ({ checkpointId: 'start', ...tally(passed, 10 - passed) });
  const toldApart = (passes) => differencesOf(passes.map(variant)).map(({ distinguishable }) => distinguishable);
  expect(toldApart([2, 8])).toEqual([true]);
  expect(toldApart([2, 8, 2, 3])).toEqual([false, false, false]);
});

test.each([
  ['a step among 12', stepSearch, plantedStep(12, 0.9, 0.05), 0, 45],
  ['a step among 12, with a fifth of the trials invalid', stepSearch, plantedStep(12, 0.9, 0.05), 0.2, 60],
  ['a step among 50 that passes only from a window', stepSearch, plantedStep(50, 0.9, 0.05, 10), 0, 65],
  ['a section among 40', sectionSearch, plantedSection(40, 0.9, 0.05), 0, 50],
])('%s is found in seeded simulations', (_, method, planting, invalid, trials) => {
  const score = simulate(method, { planting, agents: 40, invalid });
  expect(score.confirmedRight).toBeGreaterThanOrEqual(0.97);
  expect(score.confirmedWrong).toBe(0);
  expect(score.meanTrials).toBeLessThan(trials);
});

test.each([0.05, 0.3, 0.5, 0.85])(
  'at a rate of %s on both sides, no look at any of 40 pairs confirms more than its share',
  (rate) => {
    // The chance of each pair of counts, among the sequences that have not been confirmed yet.
    let open = [[1]];
    let confirmed = 0;
    for (let pairs = 1; pairs <= 40; pairs += 1) {
      const before = open;
      open = Array.from({ length: pairs + 1 }, (_, a) =>
        Array.from({ length: pairs + 1 }, (_, b) => {
          const from = (x, y) => (before[a - x]?.[b - y] ?? 0) * (x ? rate : 1 - rate) * (y ? rate : 1 - rate);
          const chance = from(0, 0) + from(0, 1) + from(1, 0) + from(1, 1);
          const isConfirmed = eValue(tally(a, pairs - a), tally(b, pairs - b)) >= thresholdFor(1);
          if (isConfirmed) confirmed += chance;
          return isConfirmed ? 0 : chance;
        }),
      );
    }
    expect(confirmed).toBeGreaterThan(0);
    expect(confirmed).toBeLessThan(0.01);
  },
);

test('a guess whose trials are invalid, or that is ruled out, makes way for the next', () => {
  const candidates = [{ forkPoint: 0 }, { forkPoint: 0, isRuledOut: true }, { forkPoint: 0 }];
  const outcomeOf = ({ role, guess }) => (role === 'control' ? 'fail' : guess === 0 ? 'invalid' : 'pass');
  const trials = [];
  let proof = proveGuesses(candidates, trials);
  for (; proof.next.length > 0; proof = proveGuesses(candidates, trials)) {
    trials.push(...proof.next.map((probe) => ({ probe, outcome: outcomeOf(probe) })));
  }
  expect([proof.proved, proof.standings.map(({ state }) => state)]).toEqual([2, ['untestable', 'proved', 'proved']]);
});

test.each([
  ['the first guess', plantedGuess(3, 0.9, 0.05, 0), 0, 22],
  ['the first guess, with a fifth of the trials invalid,', plantedGuess(3, 0.9, 0.05, 0), 0.2, 30],
  ['a section that eight wrong guesses miss', sectionInRun(3, 0.9, 0.05), 0, 110],
])('%s is confirmed in seeded simulations', (_, planting, invalid, trials) => {
  const score = simulate(wholeSearch(5, 3), { planting, agents: 60, invalid });
  expect([score.confirmedRight >= 0.98, score.confirmedWrong, score.meanTrials < trials]).toEqual([true, 0, true]);
});

test('a step among 1,000 is found', () => {
  expect(simulate(stepSearch, { planting: plantedStep(1000, 0.9, 0.05), agents: 2 }).confirmedRight).toBe(1);
});

test.each([
  ['no cause', noCause(12, 0.05)],
  ['a gradual decline', gradualDecline(20, 0.9, 0.05)],
  ['a gradual decline in a short run', gradualDecline(8, 0.9, 0.05)],
  ['a gradual decline over three steps', gradualDecline(3, 0.9, 0.05)],
  ['a decline that steepens over three steps', steepeningDecline(3, 0.9, 0.05)],
  ['a decline that steepens much over eight', steepeningDecline(8, 0.9, 0.05, 3)],
  ['a decline over three steps of a longer run', shortDecline(8, 0.9, 0.05, 3)],
  ['two drops', twoDrops(8, 0.9, 0.05)],
  ['a decline by the same fraction at each step', geometricDecline(8, 0.9, 0.05)],
])('at most one search in fifty confirms a step for %s', (_, planting) => {
  expect(simulate(stepSearch, { planting, agents: 200 }).confirmedWrong).toBeLessThanOrEqual(0.02);
});

test('a plain decline ends the search before its budget, and is not taken for a failure from everywhere', () => {
  const history = [];
  const search = () => searchBlindly(6, [], history, 1000 - history.length);
  while (search().next.length > 0 && history.length < 1000) {
    for (const probe of search().next) {
      const tries = history.filter((trial) => trial.probe.forkPoint === probe.forkPoint).length;
      const rate = 0.9 - 0.17 * probe.forkPoint;
      history.push({ probe, outcome: Math.round((tries + 1) * rate) > Math.round(tries * rate) ? 'pass' : 'fail' });
    }
  }
  expect(search()).toMatchObject({ verdict: 'inconclusive', failsFromEverywhere: false, next: [] });
  expect(history.length).toBeLessThan(200);
});

test('fork points whose trials are always invalid are left for those that tell', () => {
  const history = [];
  const next = () => searchBlindly(12, [], history, 200).next;
  while (next().length > 0) {
    for (const probe of next()) {
      history.push({ probe, outcome: probe.forkPoint < 7 ? 'invalid' : probe.forkPoint <= 9 ? 'pass' : 'fail' });
    }
  }
  expect(searchBlindly(12, [], history, 200)).toMatchObject({ verdict: 'confirmed', step: 9 });
  expect(history.filter(({ outcome }) => outcome === 'invalid').length).toBeLessThan(10);
});

test('a long file is searched by its headings and then its lines, and blanking touches nothing else', () => {
  const section = (name: string) => [`## ${name}`, ...Array.from({ length: 30 }, (_, at) => `${name} ${at}`)];
  const lines = [
    'Intro',
    '# Project Context',
    '## /w/my notes/AGENTS.md',
    ...section('One'),
    ...section('MEMORY.md'),
    '## /w/SOUL.md',
    'Kind.',
  ];
  const sections = contextSections([
    {
      source: { opening: { systemPrompt: lines.join('\n'), messages: [] }, steps: [] },
      tools: [],
      files: [],
      quotingCalls: [],
      offset: 0,
    },
  ]);
  expect(sections.map(({ location }) => location)).toEqual([
    'the system prompt',
    `the system prompt's section "Project Context"`,
    'AGENTS.md',
    'SOUL.md',
  ]);
  const [one, two] = sections[2].parts();
  expect(textOfSection(one)).toBe(section('One').join('\n'));
  const line = two.parts()[5];
  expect([textOfSection(line), line.parts()]).toEqual(['MEMORY.md 4', []]);
  expect(withoutSections([line, sections[3]], 0).edits.systemPrompt.text).toBe(
    lines.map((text) => (['MEMORY.md 4', 'Kind.'].includes(text) ? '[omitted]' : text)).join('\n'),
  );
});
