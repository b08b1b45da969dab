import { CircleAlert, Info, ShieldCheck, TriangleAlert } from 'lucide-react';
import { type ReactNode, useEffect, useState } from 'react';

const PATIENCE_MS = 5000;
const ICONS = { bad: CircleAlert, warn: TriangleAlert, good: ShieldCheck, plain: Info };

export type Tone = keyof typeof ICONS;

export function Callout({ tone = 'plain', children }: { tone?: Tone; children: ReactNode }): ReactNode {
  const Icon = ICONS[tone];
  return (
    <div className={`callout ${tone}`}>
      <Icon />
      <div>{children}</div>
    </div>
  );
}

/** Fills a view that has nothing else to show. */
export function Blank({ title, children }: { title: string; children?: ReactNode }): ReactNode {
  return (
    <div className="blank">
      <h2>{title}</h2>
      {children}
    </div>
  );
}

/** Stands in for data that has not come. */
export function Pending({ error }: { error?: string }): ReactNode {
  const [isLate, setLate] = useState(false);
  useEffect(() => {
    const timer = setTimeout(() => setLate(true), PATIENCE_MS);
    return () => clearTimeout(timer);
  }, []);
  return (
    <div className="pending">
      {error ? (
        <Callout tone="bad">{error}</Callout>
      ) : (
        <p className="loading">{isLate ? 'The Debug Service has not answered. Still waiting…' : 'Loading…'}</p>
      )}
    </div>
  );
}

export function Section({
  title,
  aside,
  children,
}: {
  title: string;
  aside?: ReactNode;
  children: ReactNode;
}): ReactNode {
  return (
    <section className="section" aria-label={title}>
      <header>
        <h3>{title}</h3>
        {aside}
      </header>
      {children}
    </section>
  );
}

/** Rows with no value are left out. */
export function Facts({ rows }: { rows: Record<string, ReactNode> }): ReactNode {
  const given = Object.entries(rows).filter(([, value]) => value);
  return (
    <dl className="facts">
      {given.flatMap(([name, value]) => [<dt key={name}>{name}</dt>, <dd key={`${name}:`}>{value}</dd>])}
    </dl>
  );
}
