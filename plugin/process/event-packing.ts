import { toData } from './remote-calls.ts';

/** A value that holds a very long text. The channel copies that many times faster than JSON can escape it. */
interface Bulk {
  data: unknown;
  length: number;
}

/** A value as JSON text, the number of such a text that was sent before, or the value itself. */
type Piece = string | number | Bulk;

export interface PackedEvent {
  /** A field that is an array has a piece for each element. */
  fields: [name: string, value: Piece | Piece[]][];
  /** The texts that were sent before this event will not be named again. */
  forget: boolean;
}

const MIN_REMEMBERED_LENGTH = 256;
const MAX_REMEMBERED_LENGTH = 16 * 2 ** 20;
const BULK_LENGTH = 2 ** 20;
const TEXT_DEPTH = 3;

const toJson = (value: unknown): string => JSON.stringify(value) ?? 'null';

/** The length of the texts as near the top of a value as a result's are. */
function textLengthOf(value: unknown, depth = TEXT_DEPTH): number {
  if (typeof value === 'string') return value.length;
  if (depth === 0 || typeof value !== 'object' || value === null) return 0;
  return Object.values(value).reduce<number>((sum, item) => sum + textLengthOf(item, depth - 1), 0);
}

function encode(field: unknown): string | string[] | Bulk {
  if (Array.isArray(field)) return field.map(toJson);
  const length = textLengthOf(field);
  return length < BULK_LENGTH ? toJson(field) : { data: toData(field), length };
}

function mapPieces<From, To>(value: From | From[], convert: (piece: From) => To): To | To[] {
  return Array.isArray(value) ? value.map(convert) : convert(value);
}

/**
 * Each turn reports the same tool catalogue, system prompt and history again. The packer sends each long value once,
 * and its number from then on. Both ends number the texts as they pass, so every packed event must be unpacked, in order.
 */
export class EventPacker {
  readonly #numbers = new Map<string, number>();
  #rememberedLength = 0;

  /** Copies the event. `length` is that of the text that has to be sent. */
  pack(event: object): { packed: PackedEvent; length: number } {
    // All that can throw comes first, since an event that is not sent must leave no number behind.
    const texts = Object.entries(event)
      .filter(([, value]) => value !== undefined)
      .map(([name, value]) => [name, encode(value)] as const);
    const forget = this.#rememberedLength > MAX_REMEMBERED_LENGTH;
    if (forget) {
      this.#numbers.clear();
      this.#rememberedLength = 0;
    }
    let length = 0;
    const shorten = (text: string | Bulk): Piece => {
      if (typeof text !== 'string') {
        length += text.length;
        return text;
      }
      const isLong = text.length >= MIN_REMEMBERED_LENGTH;
      const number = isLong ? this.#numbers.get(text) : undefined;
      length += number === undefined ? text.length : Float64Array.BYTES_PER_ELEMENT;
      if (isLong && number === undefined) {
        this.#numbers.set(text, this.#numbers.size);
        this.#rememberedLength += text.length;
      }
      return number ?? text;
    };
    const fields: PackedEvent['fields'] = texts.map(([name, value]) => [name, mapPieces(value, shorten)]);
    return { packed: { fields, forget }, length };
  }
}

export class EventUnpacker {
  #texts: string[] = [];

  unpack({ fields, forget }: PackedEvent): object {
    if (forget) this.#texts = [];
    const parse = (piece: Piece): unknown => {
      if (typeof piece === 'object') return piece.data;
      if (typeof piece === 'number') return JSON.parse(this.#texts[piece] as string);
      if (piece.length >= MIN_REMEMBERED_LENGTH) this.#texts.push(piece);
      return JSON.parse(piece);
    };
    return Object.fromEntries(fields.map(([name, value]) => [name, mapPieces(value, parse)]));
  }
}
