import { unicodeEscape } from '../../src/client/wording.ts';
import { escapeControls } from '../output/text.ts';
import type { Verdict } from './verdict.ts';

/** XML cannot hold control characters or lone surrogates even as references, so those are spelt out. */
const xml = (text: string): string =>
  escapeControls(text)
    .replace(/[\p{Cs}\uFFFE\uFFFF]/gu, unicodeEscape)
    .replace(/[<>&"'\n]/g, (character) => `&#${character.charCodeAt(0)};`);

const attributes = (values: Record<string, string | number>): string =>
  Object.entries(values)
    .map(([name, value]) => ` ${name}="${xml(String(value))}"`)
    .join('');

const seconds = (ms: number): string => (ms / 1000).toFixed(3);

function bodyOf({ outcome, reason, changes, forkId }: Verdict): string {
  if (outcome === 'unchanged') return '';
  if (outcome === 'cannot_tell') return `<error${attributes({ message: `Cannot tell. ${reason}` })}/>`;
  if (outcome !== 'changed') return `<${outcome}${attributes({ message: reason ?? '' })}/>`;
  const lines = changes.map(({ at, description }) => (at === null ? description : `at ${at}: ${description}`));
  return `<failure${attributes({ message: lines[0] ?? '' })}>${[...lines, `ocdt diff ${forkId}`].map(xml).join('\n')}</failure>`;
}

function outputOf({ reply, notes }: Verdict): string {
  const lines = [...(reply ? [`The reply changed, from "${reply.before}" to "${reply.after}".`] : []), ...notes];
  return lines.length > 0 ? `<system-out>${lines.map(xml).join('\n')}</system-out>` : '';
}

/** `cutShort` says that runs were left out. It becomes a skipped test, so that it shows in CI. */
export function junitReport(verdicts: Verdict[], cutShort?: string): string {
  const leftOut = cutShort
    ? [`    <testcase name="further runs"><skipped${attributes({ message: cutShort })}/></testcase>`]
    : [];
  const countOf = (outcome: Verdict['outcome']): number =>
    verdicts.filter((verdict) => verdict.outcome === outcome).length;
  const suite = attributes({
    name: 'ocdt check',
    tests: verdicts.length + leftOut.length,
    failures: countOf('changed'),
    errors: countOf('error') + countOf('cannot_tell'),
    skipped: countOf('skipped') + leftOut.length,
    time: seconds(verdicts.reduce((sum, { durationMs }) => sum + durationMs, 0)),
  });
  const cases = verdicts.map((verdict) => {
    const { runId, name, prompt, durationMs } = verdict;
    const head = attributes({ classname: runId, name: name || prompt || runId, time: seconds(durationMs) });
    return `    <testcase${head}>${bodyOf(verdict)}${outputOf(verdict)}</testcase>`;
  });
  const lines = ['<testsuites>', `  <testsuite${suite}>`, ...cases, ...leftOut, '  </testsuite>', '</testsuites>'];
  return `<?xml version="1.0" encoding="UTF-8"?>\n${lines.join('\n')}\n`;
}
