import { type ReactNode, useState } from 'react';
import { ContextMakeupDocument, type ContextMakeupQuery, type ContextPartKind } from '../../generated/graphql.ts';
import { compact, count, keyed, percent } from '../format.ts';
import { useNode } from '../queries.ts';
import { TextButton } from '../ui/controls.tsx';
import { Pending, Section } from '../ui/feedback.tsx';
import { Meter, Shares } from '../ui/shares.tsx';

type Checkpoint = Extract<ContextMakeupQuery['node'], { __typename: 'Checkpoint' }>;
type Part = Checkpoint['contextMakeup']['parts']['nodes'][number];

const MAX_LISTED_PARTS = 8;
const KINDS: Record<ContextPartKind, string> = {
  SYSTEM_PROMPT: 'System prompt',
  TOOLS: 'Tools sent',
  HISTORY: 'History',
};

function changeOf({ changed, size, sizeBefore }: Part): string | undefined {
  if (!changed || sizeBefore === null) return undefined;
  if (sizeBefore === 0) return 'new';
  if (size === 0) return 'gone';
  return size === sizeBefore ? 'changed' : `${size > sizeBefore ? '+' : '−'}${compact(Math.abs(size - sizeBefore))}`;
}

function PartRow(props: { label: string; note: string; change?: string; size: number; share: number }): ReactNode {
  const { label, note, change, size, share } = props;
  return (
    <li className="part">
      <span className="line">
        <span className="clip">{label}</span>
        <span className="clip grow faint">{note}</span>
        {change && (
          <span className="tag new" title="Since the turn before">
            {change}
          </span>
        )}
      </span>
      <Meter share={share} />
      <span className="number">{percent(share)}</span>
      <span className="number">{compact(size)}</span>
    </li>
  );
}

function Parts({ id }: { id: string }): ReactNode {
  const [showsAll, setShowsAll] = useState(false);
  const { data, error } = useNode(ContextMakeupDocument, { id }, 'Checkpoint');
  if (!data) return <Pending error={error} />;
  const { size, parts, largestResults } = data.contextMakeup;
  const shares = Object.entries(KINDS).map(([kind, label]) => ({
    label,
    amount: parts.nodes.reduce((sum, part) => sum + (part.kind === kind ? part.share : 0), 0),
  }));
  const shown = parts.nodes.filter((part, at) => showsAll || at < MAX_LISTED_PARTS || part.changed);
  const hidden = parts.nodes.length - shown.length;
  return (
    <>
      <Shares shares={shares} format={percent} />
      <ul>
        {keyed(shown).map(([key, part]) => (
          <PartRow key={key} {...part} note={KINDS[part.kind].toLowerCase()} change={changeOf(part)} />
        ))}
      </ul>
      {hidden > 0 && <TextButton onClick={() => setShowsAll(true)}>{count(hidden, 'smaller part')}</TextButton>}
      {largestResults.length > 0 && <h4 className="soft">Largest results</h4>}
      <ul>
        {largestResults.map(({ messageIndex, toolName, preview, ...amounts }) => (
          <PartRow key={messageIndex} {...amounts} label={`${toolName} #${messageIndex}`} note={preview} />
        ))}
      </ul>
      <p className="faint">{compact(size)} characters in all. A tag marks what changed since the turn before.</p>
    </>
  );
}

/** It is worked out from the whole context, so only on request. */
export function Makeup({ id }: { id: string }): ReactNode {
  const [isOpen, setOpen] = useState(false);
  return (
    <Section
      title="What fills the context"
      aside={<TextButton onClick={() => setOpen(!isOpen)}>{isOpen ? 'Hide the parts' : 'Show the parts'}</TextButton>}
    >
      {isOpen && <Parts id={id} />}
    </Section>
  );
}
