import type { ReactNode } from 'react';
import { RunExperimentsDocument } from '../../generated/graphql.ts';
import { words } from '../format.ts';
import { useRequest } from '../queries.ts';
import { Section } from '../ui/feedback.tsx';
import { expectedOf, experimentLink, kindName } from './format.ts';

/** The latest experiments on a run, and the one that it is a trial of. Nothing, where there are none. */
export function RunExperiments({ runId }: { runId: string }): ReactNode {
  const data = useRequest(RunExperimentsDocument, { id: runId }, { pollMs: 3000 }).data?.run;
  if (!data || (!data.experiment && data.experiments.nodes.length === 0)) return null;
  return (
    <Section title="Experiments">
      {data.experiment && <a href={experimentLink(data.experiment.id)}>The experiment that this run is a trial of</a>}
      <ul>
        {data.experiments.nodes.map(({ id, kind, status, expectations, blame }) => (
          <li key={id} className="line">
            <a className="clip grow" href={experimentLink(id)}>
              {kindName(kind)} <span className="soft">{expectedOf({ kind, expectations })}</span>
            </a>
            <span className="tag">{words(blame && status === 'COMPLETED' ? blame.verdict : status).toLowerCase()}</span>
          </li>
        ))}
      </ul>
    </Section>
  );
}
