import { styleText } from 'node:util';
import { wrapAnsi } from 'fast-wrap-ansi';
import { systemCodeOf } from '../errors.ts';
import type { Output } from '../io.ts';
import { escapeControls, linesOf, type Span, singleLine, type Text, truncate, widthOf } from './text.ts';

const MIN_WIDTH = 20;
/** Wrapping a longer line takes too long, and the terminal folds it anyway. */
const MAX_WRAPPED_LENGTH = 10_000;
const ERASE_LINE = '\r\u001b[2K';

const ignore = (): void => {};

/** One output stream. All that the command prints goes through here, and is escaped here. */
export class Terminal {
  readonly hasColour: boolean;
  /** Whether a person is watching it, so that a line can be redrawn. */
  readonly isLive: boolean;
  readonly #stream: Output;
  readonly #columns: number;
  readonly #closed = new AbortController();
  readonly #onError = (error: Error): void => this.#closed.abort(error);
  #showsProgress = false;

  constructor(stream: Output, env: NodeJS.ProcessEnv) {
    this.#stream = stream;
    this.#columns = Number(env.COLUMNS);
    this.isLive = stream.isTTY === true && env.TERM !== 'dumb';
    this.hasColour = !env.NO_COLOR && (env.FORCE_COLOR ? env.FORCE_COLOR !== '0' : this.isLive);
    stream.on('error', this.#onError);
  }

  /** Infinite in a pipe, where nothing is cut or wrapped. */
  get width(): number {
    const columns = this.#stream.isTTY ? this.#stream.columns || 80 : this.#columns;
    return columns > 0 ? Math.max(MIN_WIDTH, columns) : Number.POSITIVE_INFINITY;
  }

  /** Aborted once nothing more can be written, as when the reader of a pipe has gone. */
  get closed(): AbortSignal {
    return this.#closed.signal;
  }

  /** One line, whole: for what may be copied, such as a command or a link. */
  line(...text: Text[]): void {
    this.#print(this.#render(singleLine(text)).trimEnd());
  }

  /** One line, cut at the edge. */
  row(...text: Text[]): void {
    this.line(truncate(text, this.width));
  }

  /** Any number of lines, wrapped. The first has `lead` before it, and the others `indent`. */
  block(text: Text, lead: Text = '', indent: Text = ' '.repeat(widthOf(lead))): void {
    const width = Math.max(MIN_WIDTH / 2, this.width - widthOf(lead));
    const [first, rest] = [lead, indent].map((margin) => this.#render(singleLine(margin)));
    const lines = linesOf(text).flatMap((spans) => {
      const line = this.#render(spans);
      const plain = spans.map((span) => span.text).join('');
      if (plain.length > MAX_WRAPPED_LENGTH || widthOf(plain) <= width) return line;
      const inset = ' '.repeat(Math.min(plain.length - plain.trimStart().length, width / 2));
      return wrapAnsi(line, width - inset.length, { hard: true })
        .split('\n')
        .map((part) => inset + part);
    });
    this.#print(lines.map((line, at) => `${at === 0 ? first : rest}${line}`.trimEnd()).join('\n'));
  }

  json(value: unknown, indent = 2): void {
    this.#print(escapeControls(JSON.stringify(value, undefined, indent)));
  }

  /** Text that is laid out already. Resolves when the stream has taken it. */
  write(text: string): Promise<void> {
    if (this.closed.aborted) return Promise.resolve();
    return new Promise((resolve) => {
      this.#stream.write(escapeControls(text), (error) => resolve(error ? this.#onError(error) : undefined));
    });
  }

  /** A line that the next output replaces. With no text, takes it away. */
  progress(...text: Text[]): void {
    if (!this.isLive || this.closed.aborted || (text.length === 0 && !this.#showsProgress)) return;
    this.#stream.write(ERASE_LINE + this.#render(singleLine(truncate(text, this.width - 1))));
    this.#showsProgress = text.length > 0;
  }

  /** Waits until all is written. Gives the failure, unless it is only that the reader has gone. */
  async finish(): Promise<unknown> {
    this.progress();
    await this.write('');
    this.#stream.off('error', this.#onError);
    if (!this.closed.aborted) return undefined;
    // A broken stream can still report the writes that it had queued.
    this.#stream.on('error', ignore);
    return systemCodeOf(this.closed.reason) === 'EPIPE' ? undefined : this.closed.reason;
  }

  #print(rendered: string): void {
    this.progress();
    if (!this.closed.aborted) this.#stream.write(`${rendered}\n`);
  }

  #render(spans: Span[]): string {
    const paint = ({ text, styles }: Span): string =>
      this.hasColour && styles.length > 0 ? styleText(styles, text, { validateStream: false }) : text;
    return spans.map(paint).join('');
  }
}
