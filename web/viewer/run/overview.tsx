import { type ReactNode, useState } from 'react';
import { type MomentFragment as Moment, type RunFactsFragment, RunTextsDocument } from '../../generated/graphql.ts';
import { ForkTree } from '../compare/fork-tree.tsx';
import { RunExperiments } from '../experiments/experiment-list.tsx';
import { dateTime, titleOf, words } from '../format.ts';
import { useRequest } from '../queries.ts';
import { compareLink, runLink, runsLink, sessionLink } from '../route.ts';
import { TextButton } from '../ui/controls.tsx';
import { Callout, Facts, Section } from '../ui/feedback.tsx';
import { FIRST_PART, Text } from '../ui/text.tsx';
import type { Step } from './steps.ts';

const filterLink = (name: string, value: string | null): ReactNode =>
  value && <a href={runsLink({ [name]: value })}>{value}</a>;

const turnLink = (run: { id: string; promptPreview: string | null } | null): ReactNode =>
  run && (
    <a key={run.id} className="clip" href={runLink(run.id)}>
      {titleOf(run)}
    </a>
  );

function Texts({ run, steps }: { run: RunFactsFragment; steps: readonly Step[] }): ReactNode {
  const { id, promptSize, replySize, replyPreview } = run;
  const [maxLength, setMaxLength] = useState<number | null>(FIRST_PART);
  const { data } = useRequest(RunTextsDocument, { id, maxLength }, { version: [promptSize, replySize, replyPreview] });
  const section = (title: string, text: string | null | undefined, size: number): ReactNode =>
    text && (
      <Section title={title}>
        <Text prose text={text} size={size} onMore={() => setMaxLength(null)} />
      </Section>
    );
  return (
    <>
      {section('Prompt', data?.run?.prompt, promptSize)}
      {steps.flatMap(({ moments: [at], messages }) =>
        messages.map(({ name, preview }) => (
          <Section key={at.id + name + preview} title={name} aside={<a href={runLink(id, at.id)}>Go to it</a>}>
            <Text prose text={preview} />
          </Section>
        )),
      )}
      {section('Reply', data?.run?.reply, replySize)}
    </>
  );
}

/** Shown while no step is chosen. */
export function Overview({
  run,
  steps,
  firstError,
  onChoose,
}: {
  run: RunFactsFragment;
  steps: readonly Step[];
  firstError?: Step;
  onChoose(moment: Moment): void;
}): ReactNode {
  const { fork } = run;
  return (
    <aside className="panel" aria-label="Overview">
      <header className="panel-head">
        <h2 className="grow">Overview</h2>
        {firstError && <TextButton onClick={() => onChoose(firstError.moments[0])}>Go to the first error</TextButton>}
      </header>
      <div className="panel-body">
        {run.error && <Callout tone="bad">{run.error}</Callout>}
        {run.incomplete && <Callout tone="warn">Steps are missing from this record.</Callout>}
        {run.notices.map((notice) => (
          <Callout key={notice}>{notice}</Callout>
        ))}
        <Texts run={run} steps={steps} />
        {fork && (
          <Section
            title="Fork"
            aside={fork.divergedAt && <a href={runLink(run.id, fork.divergedAt.id)}>Go to where it diverges</a>}
          >
            <Facts
              rows={{
                'Model mode': words(fork.modelMode),
                Tools: fork.toolPolicies.map(({ tool, policy }) => (
                  <div key={tool}>
                    {tool === '*' ? 'Default' : <code>{tool}</code>}: {words(policy).toLowerCase()}
                  </div>
                )),
                'Later turns': fork.laterTurns > 0 && fork.laterTurns,
                'Carried into': turnLink(fork.carriedInto),
                'Carried from': turnLink(fork.carriedFrom),
                Ended: fork.endReason && words(fork.endReason),
              }}
            />
          </Section>
        )}
        <RunExperiments runId={run.id} />
        <ForkTree id={run.id} marked={[run.id]}>
          {(other) =>
            other.id !== run.id && (
              <a href={other.id === run.parent?.id ? compareLink(other.id, run.id) : compareLink(run.id, other.id)}>
                Compare
              </a>
            )
          }
        </ForkTree>
        <Section title="Details">
          <Facts
            rows={{
              Started: dateTime(run.startedAt),
              Model: filterLink('model', run.model),
              Gateway: filterLink('gateway', run.gateway),
              Agent: filterLink('agentId', run.agentId),
              Session: run.session ? (
                <a href={sessionLink(run.session.id, run.id)}>{run.sessionKey ?? 'All its turns'}</a>
              ) : (
                filterLink('sessionKey', run.sessionKey)
              ),
              Channel: filterLink('channel', run.channel),
              Trigger: filterLink('trigger', run.trigger),
              'Imported from': run.import?.format,
              'Turn before': turnLink(run.previousTurn),
              'Turn after': turnLink(run.nextTurn),
              'Spawned by': turnLink(run.spawnedBy),
              'Sub-agents': run.subagentRuns.nodes.length > 0 && run.subagentRuns.nodes.map(turnLink),
              Id: <span className="mono">{run.id}</span>,
            }}
          />
        </Section>
      </div>
    </aside>
  );
}
