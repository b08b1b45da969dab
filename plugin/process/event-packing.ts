import { constant } from '../../src/model/json.ts';
import { toData } from './remote-calls.ts';

/** An element of a list: the number under which it was sent before, or a new number with its JSON. */
type Element = number | [number: number, json: string];

/** A field as JSON, as the elements of a list, or as it is. The channel copies a long text far faster than JSON escapes it. */
type Field = string | Element[] | { data: unknown };

export interface PackedEvent {
  fields: [name: string, value: Field][];
  /** No element with a lower number will be named again. */
  firstNumber: number;
}

/** An element that was sent. `tokens` are its keys and values in order, which no change to the host's object reaches. */
interface Sent {
  number: number;
  tokens: unknown[];
}

const MAX_REMEMBERED_LENGTH = 16 * 2 ** 20;
/** What remembering an element takes, beside its text. */
const ELEMENT_OVERHEAD = 100;
const MAX_WITH_ONE_OUTLINE = 8;
const BULK_LENGTH = 2 ** 20;
/** A message's or a result's texts lie no deeper than this. */
const OUTLINE_DEPTH = 3;
const [ARRAY, OBJECT, JSON_TEXT, END] = [Symbol(), Symbol(), Symbol(), Symbol()];

type Holder = Record<string, unknown>;

const toJson = (value: unknown): string => JSON.stringify(value) ?? 'null';

/** The sum of the lengths of the texts near a value's top, and with `numbers`, of the numbers there too. */
function outlineOf(value: unknown, numbers: boolean, depth = OUTLINE_DEPTH): number {
  if (typeof value === 'string') return value.length;
  if (typeof value === 'number') return numbers ? value : 0;
  if (depth === 0 || typeof value !== 'object' || value === null) return 0;
  let sum = 0;
  for (const key in value) sum += outlineOf((value as Holder)[key], numbers, depth - 1);
  return sum;
}

/** Shows `take` the tokens of what JSON would make of the value, until it refuses one. */
function walk(value: unknown, take: (token: unknown) => boolean): boolean {
  if (typeof value !== 'object' || value === null) return take(typeof value === 'function' ? undefined : value);
  if (Array.isArray(value)) {
    if (!take(ARRAY)) return false;
    for (const item of value) if (!walk(item, take)) return false;
  } else {
    if (typeof (value as Holder).toJSON === 'function') return take(JSON_TEXT) && take(toJson(value));
    if (!take(OBJECT)) return false;
    for (const key in value) if (!take(key) || !walk((value as Holder)[key], take)) return false;
  }
  return take(END);
}

function isSame(value: unknown, { tokens }: Sent): boolean {
  let at = 0;
  return walk(value, (token) => token === tokens[at++]);
}

/**
 * Each turn reports the same tools and history again, as fresh copies. The packer sends each element of a list once,
 * and from then on only compares it with what it sent, which builds no text. Every packed event must be unpacked, in order.
 */
export class EventPacker {
  readonly #sent = new Map<number, Sent[]>();
  #firstNumber = 0;
  #nextNumber = 0;
  #rememberedLength = 0;

  /** Copies the event. `length` is that of the text that has to be sent. */
  pack(event: object): { packed: PackedEvent; length: number } {
    if (this.#rememberedLength > MAX_REMEMBERED_LENGTH) this.#forget();
    let length = 0;
    const elementOf = (value: unknown): Element => {
      const element = this.#elementOf(value);
      length += typeof element === 'number' ? Float64Array.BYTES_PER_ELEMENT : element[1].length;
      return element;
    };
    const fieldOf = (value: unknown): Field => {
      if (Array.isArray(value)) return Array.from(value, elementOf);
      const textLength = outlineOf(value, false);
      const field = typeof value === 'string' || textLength >= BULK_LENGTH ? { data: toData(value) } : toJson(value);
      length += typeof field === 'string' ? field.length : textLength;
      return field;
    };
    try {
      const fields: PackedEvent['fields'] = [];
      for (const [name, value] of Object.entries(event)) if (value !== undefined) fields.push([name, fieldOf(value)]);
      return { packed: { fields, firstNumber: this.#firstNumber }, length };
    } catch (error) {
      // Some of its elements may have got numbers that the other end will never learn.
      this.#forget();
      throw error;
    }
  }

  #elementOf(value: unknown): Element {
    const outline = outlineOf(value, true);
    const alike = this.#sent.get(outline) ?? [];
    const known = alike.find((sent) => isSame(value, sent));
    if (known) return known.number;
    const json = toJson(value);
    const sent: Sent = { number: this.#nextNumber++, tokens: [] };
    walk(value, (token) => sent.tokens.push(token) > 0);
    this.#sent.set(outline, [sent, ...alike.slice(0, MAX_WITH_ONE_OUTLINE - 1)]);
    this.#rememberedLength += json.length + ELEMENT_OVERHEAD;
    return [sent.number, json];
  }

  #forget(): void {
    this.#sent.clear();
    this.#firstNumber = this.#nextNumber;
    this.#rememberedLength = 0;
  }
}

/** An element that comes again is the same object, so it must not be changed, and is hashed only once. */
export class EventUnpacker {
  #elements: unknown[] = [];
  #firstNumber = 0;

  unpack({ fields, firstNumber }: PackedEvent): object {
    if (firstNumber > this.#firstNumber) this.#elements = [];
    this.#firstNumber = firstNumber;
    const elementOf = (element: Element): unknown => {
      if (typeof element === 'number') return this.#elements[element - firstNumber];
      const [number, json] = element;
      const value: unknown = JSON.parse(json);
      this.#elements[number - firstNumber] = typeof value === 'object' && value ? constant(value, json) : value;
      return value;
    };
    const valueOfField = (field: Field): unknown => {
      if (Array.isArray(field)) return field.map(elementOf);
      return typeof field === 'string' ? JSON.parse(field) : field.data;
    };
    return Object.fromEntries(fields.map(([name, field]) => [name, valueOfField(field)]));
  }
}
