import { CornerDownRight } from 'lucide-react';
import type { ReactNode } from 'react';
import { ForkTreeDocument, type RunRowFragment } from '../../generated/graphql.ts';
import { existing, readPages, request } from '../api.ts';
import { everyRun, useLoaded } from '../queries.ts';
import { runLink } from '../route.ts';
import { forkName, type Nested, nestForks } from '../runs/families.ts';
import { Status } from '../ui/badges.tsx';
import { Section } from '../ui/feedback.tsx';

interface Props {
  id: string;
  marked: readonly string[];
  /** What can be done with a member. */
  children(run: RunRowFragment): ReactNode;
}

export async function loadTree(id: string, signal: AbortSignal): Promise<Nested<RunRowFragment>[]> {
  const { last, nodes } = await readPages(
    async (after) => existing((await request(ForkTreeDocument, { id, after }, signal)).run, id),
    (run) => run.forkTree,
  );
  return nestForks(last.root ? [last.root, ...nodes] : nodes);
}

/** The family of a run. A run with none shows nothing. */
export function ForkTree({ id, marked, children }: Props): ReactNode {
  const { data = [] } = useLoaded(['fork tree', id], (signal) => loadTree(id, signal), {
    watch: everyRun,
    pauseMs: 1000,
  });
  if (data.length < 2) return null;
  return (
    <Section title="Fork tree">
      <ul className="tree">
        {data.map(({ run, depth }) => (
          <li
            key={run.id}
            className="line"
            aria-current={marked.includes(run.id)}
            style={{ paddingLeft: 8 + Math.min(Math.max(0, depth - 1), 6) * 20 }}
          >
            {depth > 0 && <CornerDownRight className="faint" />}
            <Status status={run.status} />
            <a className="clip grow plain" href={runLink(run.id)}>
              {run.fork ? forkName(run) : 'Original'}
            </a>
            {children(run)}
          </li>
        ))}
      </ul>
    </Section>
  );
}
