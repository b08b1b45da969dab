/** Measures one group of figures in the scratch folder `dir`, and prints them. */
export type Row = (setting: { dir: string; quick: boolean; tauBench?: string; turns?: number }) => Promise<void>;

export function percentile(values: readonly number[], share: number): number {
  return values.toSorted((a, b) => a - b)[Math.max(0, Math.ceil(share * values.length) - 1)] ?? Number.NaN;
}

export function median(values: readonly number[]): number {
  const sorted = values.toSorted((a, b) => a - b);
  const middle = (sorted.length - 1) / 2;
  return ((sorted[Math.floor(middle)] ?? Number.NaN) + (sorted[Math.ceil(middle)] ?? Number.NaN)) / 2;
}

export const sum = (values: readonly number[]): number => values.reduce((total, value) => total + value, 0);

export const figure = (value: number): string =>
  value.toLocaleString(
    'en-US',
    Math.abs(value) >= 100 ? { maximumFractionDigits: 0 } : { maximumSignificantDigits: 3 },
  );

/** The median, then the least and the most. */
export const spread = (values: readonly number[]): string =>
  `${figure(median(values))} (${figure(Math.min(...values))} to ${figure(Math.max(...values))})`;

export const percent = (share: number): string => `${(100 * share).toFixed(1)}%`;

export const megabytes = (bytes: number): string => figure(bytes / 1e6);

export function table(head: string[], rows: (string | number)[][]): void {
  const line = (cells: (string | number)[]): string => `| ${cells.join(' | ')} |`;
  console.log(['', line(head), line(head.map(() => '---')), ...rows.map(line), ''].join('\n'));
}

export function verdict(what: string, ratio: number, bound: 'at most' | 'at least', target: number): void {
  const met = bound === 'at most' ? ratio <= target : ratio >= target;
  const shown = ratio < 2 ? ratio.toFixed(3) : figure(ratio);
  console.log(`${met ? 'MET ' : 'MISS'} ${what}: ${shown}x (target: ${bound} ${target}x)`);
}
