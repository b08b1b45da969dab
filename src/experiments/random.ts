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
