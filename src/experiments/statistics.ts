/** Passes among the trials that counted. */
export interface Tally {
  passed: number;
  failed: number;
}

/** A share of passes, with its 95% interval. */
export interface Rate {
  value: number;
  low: number;
  high: number;
}

export const SIGNIFICANCE = 0.05;

const Z_95 = 1.959964;

export const sizeOf = ({ passed, failed }: Tally): number => passed + failed;

export const outOf = (tally: Tally): string => `${tally.passed} of ${sizeOf(tally)}`;

export const sum = (values: readonly number[]): number => values.reduce((total, value) => total + value, 0);

/** Invalid trials count neither way. */
export function tallyOf(trials: readonly { outcome: string }[]): Tally {
  return {
    passed: trials.filter(({ outcome }) => outcome === 'pass').length,
    failed: trials.filter(({ outcome }) => outcome === 'fail').length,
  };
}

/** Wilson's score interval, which stays honest for few trials and at 0 and 1. Undefined where nothing counted. */
export function rateOf(tally: Tally): Rate | undefined {
  const size = sizeOf(tally);
  if (size === 0) return undefined;
  const value = tally.passed / size;
  const pull = Z_95 ** 2 / size;
  const centre = (value + pull / 2) / (1 + pull);
  const margin = (Z_95 * Math.sqrt((value * (1 - value)) / size + pull / (4 * size))) / (1 + pull);
  return {
    value,
    low: tally.passed === 0 ? 0 : centre - margin,
    high: tally.failed === 0 ? 1 : centre + margin,
  };
}

const logFactorials = [0];

function logFactorial(n: number): number {
  for (let next = logFactorials.length; next <= n; next += 1) {
    logFactorials.push((logFactorials[next - 1] ?? 0) + Math.log(next));
  }
  return logFactorials[n] ?? 0;
}

const logChoose = (n: number, k: number): number => logFactorial(n) - logFactorial(k) - logFactorial(n - k);

/** Fisher's exact test, one-sided: the chance that `better` would lead by this much if both had one rate. */
export function fisherTest(better: Tally, worse: Tally): number {
  const passes = better.passed + worse.passed;
  const allWays = logChoose(sizeOf(better) + sizeOf(worse), passes);
  let chance = 0;
  for (let passed = better.passed; passed <= Math.min(passes, sizeOf(better)); passed += 1) {
    chance += Math.exp(logChoose(sizeOf(better), passed) + logChoose(sizeOf(worse), passes - passed) - allWays);
  }
  return Math.min(1, chance);
}

/** The same test where neither side was named as the better one beforehand. */
export const twoSidedFisherTest = (a: Tally, b: Tally): number =>
  Math.min(1, 2 * Math.min(fisherTest(a, b), fisherTest(b, a)));

/** The chance of at least this many passes, if the true rate were `rate`. */
export function binomialTest(tally: Tally, rate: number): number {
  const size = sizeOf(tally);
  let chance = 0;
  for (let passed = tally.passed; passed <= size; passed += 1) {
    chance += Math.exp(logChoose(size, passed) + passed * Math.log(rate) + (size - passed) * Math.log(1 - rate));
  }
  return Math.min(1, chance);
}

/** The uncertainty of a trial that passes with this chance, in nats. */
export const entropy = (chance: number): number => -chance * Math.log(chance) - (1 - chance) * Math.log(1 - chance);

/** Gives numbers from 0 up to 1. */
export type Random = () => number;

/** A counter passed through MurmurHash3's finaliser, so that neighbouring seeds give unrelated numbers. */
export function seededRandom(seed: number): Random {
  const mix = (value: number): number => {
    const once = Math.imul(value ^ (value >>> 16), 0x85ebca6b);
    const twice = Math.imul(once ^ (once >>> 13), 0xc2b2ae35);
    return (twice ^ (twice >>> 16)) >>> 0;
  };
  let counter = mix(seed);
  return () => {
    counter = (counter + 0x9e3779b9) | 0;
    return mix(counter) / 2 ** 32;
  };
}
