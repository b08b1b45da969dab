import type { ReactNode } from 'react';
import { compact } from '../format.ts';
import type { Loaded } from '../queries.ts';
import { Pending, Section } from '../ui/feedback.tsx';
import { type Column, columnsOf, type Figures, type Listed, turnName } from './outline.ts';

interface Props {
  turns: readonly Listed[];
  figures: Loaded<Figures | null>;
  linkTo(turnId: string): string;
}

const labelOf = ({ turn, tokens, isCompacted }: Column): string =>
  `${turnName(turn)}: ${tokens === null ? 'no token count' : `${compact(tokens)} tokens`}${isCompacted ? ', compacted' : ''}`;

/** How large the context grew, over the whole session. Each column leads to its turn. */
export function ContextChart({ turns, figures: { data, error }, linkTo }: Props): ReactNode {
  const columns = data && columnsOf(turns, data);
  const most = Math.max(0, ...(columns ?? []).map(({ tokens }) => tokens ?? 0));
  return (
    <Section
      title="Context size by turn"
      aside={most > 0 && <span className="faint">Up to {compact(most)} tokens</span>}
    >
      {!columns && <Pending error={error} />}
      {columns && most === 0 && <p className="faint">No turn has a token count.</p>}
      {columns && most > 0 && (
        <div className="columns">
          {columns.map((column) => (
            <a
              key={column.turn.id}
              href={linkTo(column.turn.id)}
              title={labelOf(column)}
              aria-label={labelOf(column)}
              tabIndex={-1}
              className={column.tokens === null ? 'unknown' : column.isCompacted ? 'compacted' : undefined}
            >
              {column.tokens !== null && <i style={{ height: `${(100 * column.tokens) / most}%` }} />}
            </a>
          ))}
        </div>
      )}
      {most > 0 && columns?.some(({ isCompacted }) => isCompacted) && <p className="faint">Amber: compacted.</p>}
    </Section>
  );
}
