import { unescape as unescapeUrl } from 'node:querystring';
import { createInterface } from 'node:readline';
import { Readable } from 'node:stream';
import { Option } from 'commander';
import type { Context } from '../command.ts';
import { CliError, invalid } from '../errors.ts';
import { repeatable } from '../options.ts';
import { count } from '../output/format.ts';
import { dim, green } from '../output/text.ts';

export interface OtlpOptions {
  otlp?: string;
  otlpHeader?: string[];
  content?: boolean;
}

/** A line of `GET /runs/:id/otlp`. */
interface Line {
  runId: string;
  spans: number;
  request: string;
}

const MAX_TRIES = 5;

export const otlpOptions = (): Option[] =>
  [
    new Option('--otlp <url>', 'send them to this OTLP/HTTP receiver, and write no file').conflicts([
      'output',
      'files',
      'redact',
    ]),
    repeatable('--otlp-header <name=value>', 'a header for it (or OTEL_EXPORTER_OTLP_HEADERS)'),
    new Option('--content', 'with the messages, arguments and results, redacted'),
  ].map((option) => option.helpGroup('As traces:'));

/** The environment's list is OpenTelemetry's: joined by commas, with percent-encoded values. */
function headersOf(flags: string[], listed = ''): Record<string, string> {
  const split = (pair: string): [string, string] => {
    const [, name, value] = /^\s*([^=:\s]+)\s*[=:](.*)$/s.exec(pair) ?? [];
    if (name === undefined || value === undefined) throw invalid('Give an OTLP header as name=value.');
    return [name.toLowerCase(), value.trim()];
  };
  const fromEnvironment = listed
    .split(',')
    .filter((pair) => pair.trim() !== '')
    .map(split)
    .map(([name, value]) => [name, unescapeUrl(value)]);
  return Object.fromEntries([...fromEnvironment, ...flags.map(split)]);
}

/** The service encodes the runs, and the command sends them, so the receiver need only be reachable from here. */
export async function sendTraces(
  { service, io, out, err, flags }: Context,
  runIds: string[],
  { otlp = '', otlpHeader = [], content = false, tree = false }: OtlpOptions & { tree?: boolean },
  signal: AbortSignal,
): Promise<void> {
  const { Receiver } = await import('../../src/followers/otlp/receiver.ts');
  const receiver = new Receiver(otlp, headersOf(otlpHeader, io.env.OTEL_EXPORTER_OTLP_HEADERS));
  const onRetry = (problem: string): void => void (flags.json || err.block(dim(`${problem} Trying again ...`)));
  const sent = new Set<string>();
  let spans = 0;
  for (const runId of runIds) {
    // It was part of an earlier run's tree, or was named twice.
    if (sent.has(runId)) continue;
    const route = `/runs/${encodeURIComponent(runId)}/otlp?tree=${tree}&content=${content}`;
    const { body } = await service.rest(route, { signal });
    for await (const text of createInterface({ input: Readable.from(body ?? []) })) {
      const line: Line = JSON.parse(text);
      const request = { body: Buffer.from(line.request, 'base64'), spans: line.spans };
      const { problem } = await receiver.send(request, { signal, maxTries: MAX_TRIES, onRetry });
      if (problem) throw new CliError('NOT_SENT', `${problem} ${count(spans, 'span')} had been sent before.`);
      sent.add(line.runId);
      spans += line.spans;
    }
  }
  if (flags.json) return out.json({ endpoint: receiver.name, runs: sent.size, spans, content });
  const what = `${count(sent.size, 'run')} as ${count(spans, 'span')}`;
  out.line(green('✓ '), `Sent ${what} to ${receiver.name}, ${content ? 'with redacted content' : 'without content'}.`);
}
