import { ChevronRight } from 'lucide-react';
import type { ReactNode } from 'react';
import { listLink } from '../route.ts';

interface Props {
  /** The page above this one. Left out, the list of runs. */
  crumb?: { href: string; label: string };
  title: string;
  meta: ReactNode;
  /** What can be done here. */
  children?: ReactNode;
}

export function PageHead({ crumb = { href: listLink(), label: 'Runs' }, title, meta, children }: Props): ReactNode {
  return (
    <header className="page-head">
      <div className="page-title">
        <div className="line">
          <a className="crumb" href={crumb.href}>
            {crumb.label}
          </a>
          <ChevronRight className="faint" />
          <h1 className="clip">{title}</h1>
        </div>
        <div className="meta">{meta}</div>
      </div>
      <div className="line wrap">{children}</div>
    </header>
  );
}
