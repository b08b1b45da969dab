import { QUOTE_PLACES } from '../../src/client/review.ts';
import type { RunRemarksQuery, ShownMarkFragment } from '../generated/graphql.ts';
import { findingName } from '../options.ts';
import { count } from '../output/format.ts';
import type { Terminal } from '../output/terminal.ts';
import { dim, green, magenta, yellow } from '../output/text.ts';
import { excerpt } from './run.ts';
import type { TimelineEvent } from './timeline.ts';

type Remarks = NonNullable<RunRemarksQuery['run']>;

export function printFindings(out: Terminal, findings: Remarks['findings']): void {
  if (findings.length > 0) out.line();
  for (const { kind, message, advice, checkpoint } of findings) {
    const heading = yellow(findingName(kind), checkpoint && ` at ${checkpoint.index}`, ': ');
    out.block([heading, message, dim('\n', advice)], yellow('! '));
  }
}

export function printMarks(out: Terminal, marks: ShownMarkFragment[]): void {
  for (const { kind, model, quote, quoteFrom, should } of marks) {
    const heading = yellow(findingName(kind), model && `, in the opinion of the model ${model}`, should && ': ');
    out.block([heading, should, dim('\n', QUOTE_PLACES[quoteFrom], ': "', quote, '"')], yellow('! '));
  }
}

/** Compactions and deliveries, which have no checkpoints of their own. */
export function eventsOf({ compactions, deliveries }: Remarks, maxLength: number | undefined): TimelineEvent[] {
  return [
    ...compactions.map(({ checkpoint, tokensBefore, summary }) => ({
      before: checkpoint.index,
      text: [
        magenta('≡ compacted', tokensBefore ? ` from ${count(tokensBefore, 'token')}` : '', ': '),
        excerpt(summary.slice(0, maxLength), summary.length),
      ],
    })),
    ...deliveries.map(({ afterIndex, text }) => ({ before: afterIndex + 1, text: [green('✉ delivered: '), text] })),
  ];
}
