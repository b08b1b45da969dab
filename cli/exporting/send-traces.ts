import { createInterface } from 'node:readline';
import { Readable } from 'node:stream';
import { Option } from 'commander';
import type { Context } from '../command.ts';
import { CliError } from '../errors.ts';
import { repeatable } from '../options.ts';
import { count } from '../output/format.ts';
import { dim, green } from '../output/text.ts';
import { receiverOptions, resourceAttributes } from './otlp-settings.ts';

export interface OtlpOptions {
  otlp?: string | true;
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
    new Option(
      '--otlp [url]',
      'send them to an OTLP/HTTP receiver (or OTEL_EXPORTER_OTLP_ENDPOINT), and write no file',
    ).conflicts(['output', 'files', 'redact']),
    repeatable('--otlp-header <name=value>', 'a header for it (or OTEL_EXPORTER_OTLP_HEADERS)'),
    new Option('--content', 'with the messages, arguments and results, redacted'),
  ].map((option) => option.helpGroup('As traces:'));

/** The service encodes the runs, and the command sends them, so the receiver need only be reachable from here. */
export async function sendTraces(
  { service, io, out, err, flags }: Context,
  runIds: string[],
  { otlp = true, otlpHeader = [], content = false, tree = false }: OtlpOptions & { tree?: boolean },
  signal: AbortSignal,
): Promise<void> {
  const { Receiver } = await import('../../src/client/otlp/receiver.ts');
  const receiver = new Receiver(receiverOptions(otlp, otlpHeader, io.env));
  const resource = JSON.stringify(resourceAttributes(io.env));
  const query = new URLSearchParams({ tree: `${tree}`, content: `${content}`, resource });
  const onRetry = (problem: string): void => void (flags.json || err.block(dim(`${problem} Trying again ...`)));
  const sent = new Set<string>();
  let spans = 0;
  for (const runId of runIds) {
    // It was part of an earlier run's tree, or was named twice.
    if (sent.has(runId)) continue;
    const route = `/runs/${encodeURIComponent(runId)}/otlp?${query}`;
    const { body } = await service.rest(route, { signal });
    for await (const text of createInterface({ input: Readable.from(body ?? []) })) {
      const line: Line = JSON.parse(text);
      const request = { body: Buffer.from(line.request, 'base64'), spans: line.spans };
      const { taken, problem } = await receiver.send(request, { signal, maxTries: MAX_TRIES, onRetry });
      spans += taken;
      if (problem) throw new CliError('NOT_SENT', `${problem} ${count(spans, 'span')} had arrived.`);
      sent.add(line.runId);
    }
  }
  if (flags.json) return out.json({ endpoint: receiver.name, runs: sent.size, spans, content });
  const what = `${count(sent.size, 'run')} as ${count(spans, 'span')}`;
  out.line(green('✓ '), `Sent ${what} to ${receiver.name}, ${content ? 'with redacted content' : 'without content'}.`);
}
