import { shortId } from '../../src/client/short-id.ts';
import { inFlagTerms } from '../advice.ts';
import { printFreshTrials } from '../experiments/plot.ts';
import type { FixResultFragment as Fix } from '../generated/graphql.ts';
import { words } from '../output/format.ts';
import type { Terminal } from '../output/terminal.ts';
import { bold, cyan, dim, green, red, type Text, truncate, yellow } from '../output/text.ts';
import { WARNING } from '../views/status.ts';

const NAME_WIDTH = 50;
const SIGNS: Record<string, (text: Text) => Text> = { '+': green, '-': red, '@': cyan };

/** Nothing is cut. A line that is wrapped goes on under its text, where it cannot pass for another line of the patch. */
function printPatch(out: Terminal, patch: string): void {
  for (const line of patch.trimEnd().split(/\r?\n/)) {
    const sign = line.charAt(0);
    const paint = SIGNS[sign] ?? dim;
    out.block(paint(line.slice(1)), paint(sign), '  ');
  }
}

function printChecks(out: Terminal, { checks, brokenRunIds }: Fix): void {
  for (const { runId, name, run, outcome, reason, changes, example } of checks) {
    const isBroken = brokenRunIds.includes(runId);
    if (!isBroken && (outcome === 'UNCHANGED' || outcome === 'PENDING')) continue;
    out.block(
      [shortId(runId), ' ', dim(truncate(name ?? run?.promptPreview, NAME_WIDTH))],
      isBroken ? red('It breaks ') : yellow('Not checked: '),
    );
    for (const { description } of changes) out.block(description, '  ');
    if (reason) out.block(dim(inFlagTerms(reason)), '  ');
    if (!isBroken) continue;
    if (example) out.line(dim('  See it: '), `ocdt diff ${shortId(example.id)}`);
    out.line(dim('  If that is wanted, add: '), `--except ${shortId(runId)}`);
  }
}

export function printFix(out: Terminal, fix: Fix): void {
  const { verdict, summary, advice, patch, instruction, warnings, refused, paths } = fix;
  if (patch) printPatch(out, patch);
  else if (instruction) out.block(bold(instruction));
  else if (paths.length > 0) out.block(dim(`The patch to ${paths.join(', ')} is shown only with the token.`));
  if (instruction || paths.length > 0) out.line();
  printFreshTrials(out, [fix.withEdit, fix.withoutEdit]);
  out.block([bold((verdict === 'PROVED' ? green : yellow)(words(verdict))), ': ', summary]);
  printChecks(out, fix);
  for (const warning of warnings) out.block(warning, WARNING);
  for (const reason of refused) out.block(dim(reason), dim('Refused: '));
  if (advice) out.block(advice, dim('Next: '));
}
