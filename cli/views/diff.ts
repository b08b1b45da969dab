import { isDeepStrictEqual } from 'node:util';
import { shortId } from '../../src/client/short-id.ts';
import { factsOfBasis } from '../../src/client/wording.ts';
import { printFileDiffs } from '../files/changes.ts';
import type { ChangedTextFragment, ChangedValueFragment, DiffStepFragment } from '../generated/graphql.ts';
import { number, words } from '../output/format.ts';
import { printFacts } from '../output/table.ts';
import type { Terminal } from '../output/terminal.ts';
import { bold, dim, green, joined, red, type Text, yellow } from '../output/text.ts';
import type { Diff } from '../service/diffs.ts';
import { basisLabel } from './rests-on.ts';
import { printSection } from './run.ts';
import { WARNING } from './status.ts';

/** How much unchanged text stays on each side of a change. */
const CONTEXT = 80;
const INDENT = '    ';

const MARKS = { SAME: dim('='), CHANGED: yellow('~'), ADDED: green('+'), REMOVED: red('-') };

/** Without colours, the changes are marked as `git diff --word-diff` marks them. */
function changedText({ hunks }: ChangedTextFragment, hasColour: boolean): Text {
  return hunks.map(({ kind, text }, at) => {
    if (kind === 'ADDED') return green(hasColour && text.trim() ? text : `{+${text}+}`);
    if (kind === 'REMOVED') return red(hasColour && text.trim() ? text : `[-${text}-]`);
    if (text.length <= 2 * CONTEXT) return text;
    return [at > 0 && text.slice(0, CONTEXT), dim(' … '), at < hunks.length - 1 && text.slice(-CONTEXT)];
  });
}

function printValues(out: Terminal, subject: string, changes: ChangedValueFragment[]): void {
  for (const { path, kind, a, b } of changes) {
    out.block(dim(subject, path.slice(1)), INDENT);
    if (kind !== 'ADDED') out.block(red(JSON.stringify(a)), [INDENT, red('- ')]);
    if (kind !== 'REMOVED') out.block(green(JSON.stringify(b)), [INDENT, green('+ ')]);
  }
}

/** Such as "B 8 mocked". Outside a fork, only a call that did not simply run is labelled. */
function placeOf(side: 'A' | 'B', at: DiffStepFragment['a'], run: Diff['runA']): Text {
  const basis = at?.toolCall?.basis;
  const label = basis && (run.fork || basis !== 'EXECUTED') && basisLabel(factsOfBasis(basis));
  return at && joined([dim(`${side} ${at.index}`), label], ' ');
}

function printStep(out: Terminal, step: DiffStepFragment, { runA, runB }: Diff): void {
  const { type, kind, description, a, b, argsChanges, resultChanges, text } = step;
  const name = type === 'TOOL' ? ((a ?? b)?.toolCall?.name ?? 'tool') : words(type);
  const places = joined([placeOf('A', a, runA), placeOf('B', b, runB)], dim(', '));
  out.row(MARKS[kind], ' ', kind === 'SAME' ? dim(name) : bold(name), '  ', places);
  if (kind === 'SAME') return;
  const hasDetails = argsChanges.length + resultChanges.length > 0 || text?.changed;
  // A description of one change only repeats the lines below.
  if (!hasDetails || description.includes('; ')) out.block(description.slice(description.indexOf(': ') + 2), INDENT);
  printValues(out, 'args', argsChanges);
  printValues(out, 'result', resultChanges);
  if (text?.changed) out.block(changedText(text, out.hasColour), INDENT);
}

function movement<T>({ a, b }: { a: T; b: T }, format: (value: T) => string): Text {
  return format(a) !== format(b) && `${format(a)} → ${format(b)}`;
}

function printChanges(out: Terminal, diff: Diff): void {
  out.block([red('A ', shortId(diff.runA.id)), dim('  →  '), green('B ', shortId(diff.runB.id))]);
  out.line();
  for (const step of diff.steps) printStep(out, step, diff);
  const texts = { 'System prompt': diff.systemPrompt, Prompt: diff.prompt, Reply: diff.reply };
  for (const [title, text] of Object.entries(texts)) {
    const wasShown = diff.steps.some((step) => isDeepStrictEqual(step.text, text));
    if (!text.changed || wasShown) continue;
    const isOfOtherRuntime =
      text === diff.systemPrompt && !diff.runA.fork?.rerunCaveat !== !diff.runB.fork?.rerunCaveat;
    printSection(out, title, isOfOtherRuntime ? dim('Each runtime has its own.') : changedText(text, out.hasColour));
  }
  if (diff.files) printFileDiffs(out, diff.files, (text) => changedText(text, out.hasColour));
  const totals: [string, Text][] = [
    ['Model', movement(diff.model, (model) => model ?? 'none')],
    ['Model calls', movement(diff.modelCallCount, number)],
    ['Tool calls', movement(diff.toolCallCount, number)],
  ];
  if (totals.some(([, change]) => change)) out.line();
  printFacts(out, totals);
  out.line();
}

export function printDiff(out: Terminal, diff: Diff): void {
  if (!diff.identical || diff.steps.length > 0) printChanges(out, diff);
  out.block(diff.summary, diff.identical ? green('✓ ') : yellow('≠ '));
  const caveat = diff.runB.fork?.rerunCaveat ?? diff.runA.fork?.rerunCaveat;
  if (caveat) out.block(caveat, WARNING);
}
