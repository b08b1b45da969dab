import type { ReactNode } from 'react';
import type { TokenUseFragment } from '../../generated/graphql.ts';
import { compact } from '../format.ts';

export interface Share {
  label: string;
  amount: number;
}

/** One bar, split by amounts, with its legend. */
export function Shares({ shares, format = compact }: { shares: Share[]; format?(amount: number): string }): ReactNode {
  return (
    <div className="shares">
      <div className="share-bar" aria-hidden>
        {shares.map(({ label, amount }) => (
          <i key={label} style={{ flexGrow: amount }} />
        ))}
      </div>
      <ul className="legend">
        {shares.map(({ label, amount }) => (
          <li key={label}>
            {label} <b>{format(amount)}</b>
          </li>
        ))}
      </ul>
    </div>
  );
}

export function TokenShares({ usage }: { usage: TokenUseFragment }): ReactNode {
  return (
    <Shares
      shares={[
        { label: 'Input', amount: usage.input },
        { label: 'Cache reads', amount: usage.cacheRead },
        { label: 'Cache writes', amount: usage.cacheWrite },
        { label: 'Output', amount: usage.output },
      ]}
    />
  );
}

/** A small bar that is filled to a share from 0 to 1. */
export function Meter({ share }: { share: number }): ReactNode {
  return (
    <span className="meter" aria-hidden>
      <i style={{ width: `${100 * share}%` }} />
    </span>
  );
}
