export interface AmountField {
  /** The field's name in its form. */
  label: string;
  /** Whether it counts things, so that a fraction is refused. */
  whole?: boolean;
  /** How many of the service's units one of the field's is, such as 60,000 for minutes. */
  unit?: number;
}

/** The most that GraphQL's `Int` holds. */
const MAX_INT = 2 ** 31 - 1;
const SUFFIXES: Record<string, number> = { '': 1, k: 1e3, m: 1e6 };

/** Digits in groups of three, parted by one kind of mark, and then a fraction after another kind. */
const GROUPED = /^([1-9]\d{0,2}([,.' _])\d{3}(?:\2\d{3})*)(?:(?!\2)[.,](\d+))?$/;
const PLAIN = /^(\d*)(?:[.,](\d+))?$/;

function numberIn(digits: string, isCount: boolean): number {
  const grouped = GROUPED.exec(digits);
  // "1.500" is fifteen hundred tokens, but one and a half dollars.
  if (grouped && (isCount || !/^\d+\.\d+$/.test(digits)))
    return Number(`${grouped[1]?.replace(/\D/g, '')}.${grouped[3] ?? 0}`);
  const [whole, units, fraction] = PLAIN.exec(digits) ?? [];
  return whole ? Number(`${units || 0}.${fraction ?? 0}`) : Number.NaN;
}

/**
 * Reads a number as people type it, such as "20,000", "20k", "0,5" or "$1.50", and gives it in the service's unit.
 * A blank gives undefined. Throws in the form's own words.
 */
export function parseAmount(text: string, { label, whole = false, unit = 1 }: AmountField): number | undefined {
  const typed = text.normalize('NFKC').trim().toLowerCase();
  if (typed === '') return undefined;
  // Beside a time, "m" would mean minutes.
  const suffix = (whole && /[km]$/.exec(typed)?.[0]) || '';
  const digits = typed.slice(0, typed.length - suffix.length).replace(/^\$/, '');
  const number = numberIn(digits.replaceAll('’', "'").trim(), whole && !suffix);
  const amount = Number((number * (SUFFIXES[suffix] ?? 1) * unit).toPrecision(15));
  const refuse = (problem: string): Error => new Error(`${label}: “${text.trim()}” ${problem}.`);
  if (Number.isNaN(amount)) throw refuse(/^[-−]\s*\d/.test(digits) ? 'is below zero' : 'is not a number');
  if (whole && !Number.isInteger(amount)) throw refuse('is not a whole number');
  if (amount > MAX_INT) throw refuse('is too large');
  return unit === 1 ? amount : Math.ceil(amount);
}
