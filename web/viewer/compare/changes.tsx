import { type ReactNode, useState } from 'react';
import type { ValueChangeFragment } from '../../generated/graphql.ts';
import { compact, keyed } from '../format.ts';
import { TextButton } from '../ui/controls.tsx';
import { type Hunk, wordHunks } from './word-hunks.ts';

/** How much unchanged text is shown on each side of a change. */
const MARGIN = 160;

function Unchanged({ text }: { text: string }): ReactNode {
  const [whole, setWhole] = useState(false);
  if (whole || text.length < 3 * MARGIN) return text;
  return (
    <>
      {text.slice(0, MARGIN)}{' '}
      <TextButton onClick={() => setWhole(true)}>
        … {compact(text.length - 2 * MARGIN)} unchanged characters …
      </TextButton>{' '}
      {text.slice(-MARGIN)}
    </>
  );
}

/** One side's hunks. Changes that only a space parts become one, which reads better than a mark a word. */
function piecesOf(hunks: readonly Hunk[], own: Hunk['kind']): Hunk[] {
  const pieces: Hunk[] = [];
  for (const hunk of hunks.filter(({ kind }) => kind === 'SAME' || kind === own)) {
    const joins = hunk.kind === own && pieces.at(-1)?.text === ' ' && pieces.at(-2)?.kind === own;
    const before = joins ? pieces.splice(-2).map(({ text }) => text) : [];
    pieces.push({ kind: hunk.kind, text: before.join('') + hunk.text });
  }
  return pieces;
}

/** Run A's text with what went, beside run B's with what came. */
export function TextChange({
  label,
  hunks,
  mono,
}: {
  label: string;
  hunks: readonly Hunk[];
  mono?: boolean;
}): ReactNode {
  const side = (own: Hunk['kind'], Mark: 'del' | 'ins'): ReactNode => {
    const pieces = piecesOf(hunks, own);
    return (
      <div>
        {pieces.length > 0 && <span className="change-label">{label}</span>}
        <pre className={mono ? 'mono' : undefined}>
          {keyed(pieces).map(([key, { kind, text }]) =>
            kind === 'SAME' ? <Unchanged key={key} text={text} /> : <Mark key={key}>{text}</Mark>,
          )}
        </pre>
      </div>
    );
  };
  return (
    <div className="sides change">
      {side('REMOVED', 'del')}
      {side('ADDED', 'ins')}
    </div>
  );
}

function hunksOf({ kind, a, b }: ValueChangeFragment): Hunk[] {
  // Quotes are left off only where they could not be the difference.
  const areTexts = (kind === 'ADDED' || typeof a === 'string') && (kind === 'REMOVED' || typeof b === 'string');
  const show = (value: unknown): string => (areTexts ? String(value) : JSON.stringify(value));
  const removed: Hunk = { kind: 'REMOVED', text: show(a) };
  const added: Hunk = { kind: 'ADDED', text: show(b) };
  if (kind !== 'CHANGED') return [kind === 'ADDED' ? added : removed];
  return (areTexts && wordHunks(removed.text, added.text, 100)) || [removed, added];
}

export function ValueChanges({ of, changes }: { of: string; changes: readonly ValueChangeFragment[] }): ReactNode {
  return keyed(changes).map(([key, change]) => (
    <TextChange key={key} label={of + change.path.replace(/^\$/, '')} hunks={hunksOf(change)} mono />
  ));
}
