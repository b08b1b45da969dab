import { inMib } from '../../client/amounts.ts';
import { type ImportLimits, tooLarge } from '../limits.ts';

/** The bytes of one top-level object, or, without them, a place where none could be made out. */
export interface Piece {
  line: number;
  bytes?: Buffer;
}

const [LF, CR, SPACE, TAB, QUOTE, BACKSLASH, COMMA] = Buffer.from('\n\r \t"\\,');
const [OPEN_OBJECT, CLOSE_OBJECT, OPEN_ARRAY, CLOSE_ARRAY] = Buffer.from('{}[]');
/** What may stand between objects: space, the punctuation of an array of them, and a byte-order mark. */
const FILLER = new Set(Buffer.from(' \t,[]\ufeff'));

/**
 * Cuts JSON lines, a JSON array or indented JSON into its top-level objects, and checks the limits before anything is
 * parsed. Damage costs only its own line: an open object is given up at a line break inside a string, or where a line
 * opens another object that is indented no deeper.
 */
export class Splitter {
  readonly #limits: ImportLimits;
  #line = 1;
  #indent = 0;
  #atLineStart = true;
  #afterCr = false;
  #skippingLine = false;
  #sawObject = false;
  #depth = 0;
  #inString = false;
  #escaped = false;
  #open = { line: 0, indent: 0, values: 0, length: 0, parts: [] as Buffer[] };

  constructor(limits: ImportLimits) {
    this.#limits = limits;
  }

  push(chunk: Buffer): Piece[] {
    const pieces: Piece[] = [];
    let start = 0;
    for (let at = 0; at < chunk.length; at += 1) {
      if (this.#inString && !this.#escaped) at = endOfPlainText(chunk, at);
      const byte = chunk[at];
      if (byte === undefined) break;
      if (byte === LF || byte === CR) {
        if (this.#inString) pieces.push(this.#giveUp());
        this.#breakLine(byte);
        continue;
      }
      this.#afterCr = false;
      if (this.#atLineStart) {
        if (byte === SPACE || byte === TAB) {
          this.#indent += 1;
          continue;
        }
        this.#atLineStart = false;
        if (this.#depth > 0 && byte === OPEN_OBJECT && this.#indent <= this.#open.indent) pieces.push(this.#giveUp());
      }
      if (this.#depth === 0) {
        start = at;
        this.#between(byte, pieces);
      } else if (this.#closes(byte)) {
        this.#keep(chunk.subarray(start, at + 1));
        pieces.push({ line: this.#open.line, bytes: Buffer.concat(this.#open.parts.splice(0)) });
      }
    }
    // A copy, because the sender may use its buffer again.
    if (this.#depth > 0) this.#keep(Buffer.from(chunk.subarray(start)));
    return pieces;
  }

  end(): Piece[] {
    return this.#depth > 0 ? [this.#giveUp()] : [];
  }

  #breakLine(byte: number): void {
    if (byte === CR || !this.#afterCr) this.#line += 1;
    this.#afterCr = byte === CR;
    this.#atLineStart = true;
    this.#skippingLine = false;
    this.#indent = 0;
  }

  #between(byte: number, pieces: Piece[]): void {
    // Stray text may precede the first object. Later on it is the rest of a line that lost its start.
    if (byte === OPEN_OBJECT && !(this.#skippingLine && this.#sawObject)) {
      this.#open = { line: this.#line, indent: this.#indent, values: 0, length: 0, parts: [] };
      this.#depth = 1;
      this.#sawObject = true;
      this.#skippingLine = false;
    } else if (!this.#skippingLine && !FILLER.has(byte)) {
      this.#skippingLine = true;
      pieces.push({ line: this.#line });
    }
  }

  /** Follows one byte of the open object, and says whether it was the last. */
  #closes(byte: number): boolean {
    const { nesting, lineValues } = this.#limits;
    if (this.#escaped) this.#escaped = false;
    else if (byte === QUOTE) this.#inString = !this.#inString;
    else if (this.#inString) this.#escaped = byte === BACKSLASH;
    else if (byte === CLOSE_OBJECT || byte === CLOSE_ARRAY) this.#depth -= 1;
    else if (byte === OPEN_OBJECT || byte === OPEN_ARRAY || byte === COMMA) {
      if (byte !== COMMA) this.#depth += 1;
      this.#open.values += 1;
      if (this.#depth > nesting) this.#refuse(`is nested deeper than the limit of ${nesting} levels`);
      if (this.#open.values > lineValues) this.#refuse(`holds more than the limit of ${lineValues} values`);
    }
    return this.#depth === 0;
  }

  #keep(part: Buffer): void {
    const { lineBytes } = this.#limits;
    this.#open.parts.push(part);
    this.#open.length += part.length;
    if (this.#open.length > lineBytes) this.#refuse(`is longer than the limit of ${inMib(lineBytes)}`);
  }

  #giveUp(): Piece {
    this.#depth = 0;
    this.#inString = false;
    this.#escaped = false;
    this.#open.parts = [];
    return { line: this.#open.line };
  }

  #refuse(fault: string): never {
    throw tooLarge(`Line ${this.#open.line} ${fault}`);
  }
}

/** Most of a file is the inside of strings, so that gets a tight loop. */
function endOfPlainText(chunk: Buffer, from: number): number {
  let at = from;
  for (; at < chunk.length; at += 1) {
    const byte = chunk[at];
    if (byte === QUOTE || byte === BACKSLASH || byte === LF || byte === CR) break;
  }
  return at;
}
