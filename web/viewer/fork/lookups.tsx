import { type ReactNode, useState } from 'react';
import { ChooseLookupsDocument } from '../../generated/graphql.ts';
import { request, throwUserErrors } from '../api.ts';
import { TextButton, TextField } from '../ui/controls.tsx';
import { Callout } from '../ui/feedback.tsx';
import { notifyFailure } from '../ui/notices.tsx';

export function LookupField(props: { value: string; onChange(value: string): void }): ReactNode {
  return <TextField label="Look-ups that may really be made" hint="web_search, mail__*" {...props} />;
}

interface Props {
  offer: { lookupCandidates: string[]; agentId: string | null };
  onAllow(tools: string[]): void;
}

/** Asks whether the tools that look read-only may be called, and has "always" and "never" remembered. */
export function LookupOffer({ offer: { lookupCandidates: tools, agentId }, onAllow }: Props): ReactNode {
  const [isDeclined, setDeclined] = useState(false);
  if (tools.length === 0 || isDeclined) return null;
  const remember = async (agent: string, allowed: boolean): Promise<void> => {
    throwUserErrors(
      (await request(ChooseLookupsDocument, { input: { agentId: agent, tools, allowed } })).chooseLookups,
    );
    if (allowed) onAllow(tools);
    else setDeclined(true);
  };
  return (
    <Callout>
      These tools look read-only, by their names alone: <span className="mono">{tools.join(', ')}</span>. Really call
      them where the recording lacks a call? <TextButton onClick={() => onAllow(tools)}>This time</TextButton>
      {agentId && (
        <>
          {' · '}
          <TextButton onClick={() => remember(agentId, true).catch(notifyFailure)}>Always</TextButton>
          {' · '}
          <TextButton onClick={() => remember(agentId, false).catch(notifyFailure)}>Never</TextButton>
        </>
      )}
    </Callout>
  );
}
