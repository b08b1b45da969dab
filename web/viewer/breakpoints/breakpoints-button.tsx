import { OctagonPause } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import {
  type BreakpointFactsFragment,
  type BreakpointScope,
  RemoveBreakpointDocument,
  SetBreakpointDocument,
} from '../../generated/graphql.ts';
import { request, throwUserErrors } from '../api.ts';
import { duration } from '../format.ts';
import { useNow } from '../hooks.ts';
import { parseObject } from '../json-input.ts';
import { useToolNames } from '../runs/use-tool-names.ts';
import { useStore } from '../store.ts';
import { Check, type Choices, RemoveButton, Segmented, TextField } from '../ui/controls.tsx';
import { DialogButton } from '../ui/dialog.tsx';
import { Callout } from '../ui/feedback.tsx';
import { Form } from '../ui/form.tsx';
import { notifyFailure } from '../ui/notices.tsx';
import { breakpointState } from './state.ts';

const SCOPES: Choices<BreakpointScope> = [
  ['ALL', 'All runs'],
  ['LIVE', 'Live runs'],
  ['FORKS', 'Forks'],
];

const NEW_BREAKPOINT = {
  tool: '',
  args: '',
  agentId: '',
  sessionKey: '',
  scope: 'ALL' as BreakpointScope,
  modelCalls: false,
  once: false,
  blocks: false,
};

type Draft = typeof NEW_BREAKPOINT;

/** Gives the service's warning, if it has one. */
async function set({
  tool,
  args,
  agentId,
  sessionKey,
  scope,
  modelCalls,
  once,
  blocks,
}: Draft): Promise<string | null> {
  if (!tool.trim() && !modelCalls) throw new Error("Give a tool's name, or a pattern such as * for every tool.");
  const { setBreakpoint } = await request(SetBreakpointDocument, {
    input: {
      tool: tool.trim() || undefined,
      args: args.trim() ? parseObject(args, 'The arguments') : undefined,
      agentId: agentId.trim() || undefined,
      sessionKey: sessionKey.trim() || undefined,
      scope,
      modelCalls,
      once,
      onTimeout: blocks ? 'BLOCK' : 'CONTINUE',
    },
  });
  throwUserErrors(setBreakpoint);
  return setBreakpoint.warning;
}

const remove = async (id: string): Promise<void> =>
  throwUserErrors((await request(RemoveBreakpointDocument, { id })).removeBreakpoint);

function Listed({ breakpoint }: { breakpoint: BreakpointFactsFragment }): ReactNode {
  const { id, tool, args, agentId, sessionKey, scope, modelCalls, once, onTimeout, expiresAt } = breakpoint;
  const now = useNow(1000);
  const limits = [
    args != null && `with ${JSON.stringify(args)}`,
    agentId && `agent ${agentId}`,
    sessionKey && `session ${sessionKey}`,
    scope !== 'ALL' && (scope === 'LIVE' ? 'live runs' : 'forks'),
    once && 'once',
    onTimeout === 'BLOCK' && 'blocks if nobody answers',
    `expires in ${duration(Math.max(0, Date.parse(expiresAt) - now))}`,
  ];
  return (
    <li className="line">
      <p className="grow">
        <b>{[tool, modelCalls && "a fork's model calls"].filter(Boolean).join(' and ')}</b>{' '}
        <span className="soft">{limits.filter(Boolean).join(', ')}</span>
      </p>
      <RemoveButton label="Remove this breakpoint" onClick={() => remove(id).catch(notifyFailure)} />
    </li>
  );
}

function NewBreakpoint(): ReactNode {
  const [draft, setDraft] = useState(NEW_BREAKPOINT);
  const [warning, setWarning] = useState<string | null>(null);
  const submit = async (): Promise<void> => {
    setWarning(await set(draft));
    setDraft(NEW_BREAKPOINT);
  };
  const change = (fields: Partial<Draft>): void => setDraft({ ...draft, ...fields });
  return (
    <Form action="Set breakpoint" note="It expires by itself, and ends with the service." onSubmit={submit}>
      {warning && <Callout tone="warn">{warning}</Callout>}
      <TextField
        label="Tool or pattern"
        hint="exec, or tickets__*"
        suggestions={useToolNames()}
        value={draft.tool}
        onChange={(tool) => change({ tool })}
      />
      <TextField
        label="With arguments"
        hint='Any, or {"command": "rm *"}'
        value={draft.args}
        onChange={(args) => change({ args })}
      />
      <TextField label="Agent" hint="Any" value={draft.agentId} onChange={(agentId) => change({ agentId })} />
      <TextField
        label="Session"
        hint="Any"
        value={draft.sessionKey}
        onChange={(sessionKey) => change({ sessionKey })}
      />
      <div className="field">
        <span>Stops</span>
        <Segmented label="Stops" value={draft.scope} choices={SCOPES} onChange={(scope) => change({ scope })} />
      </div>
      <Check
        label="Stop a fork before each model call too"
        checked={draft.modelCalls}
        onChange={(modelCalls) => change({ modelCalls })}
      />
      <Check label="Stop only once" checked={draft.once} onChange={(once) => change({ once })} />
      <Check
        label="Block the call if nobody answers"
        checked={draft.blocks}
        onChange={(blocks) => change({ blocks })}
      />
    </Form>
  );
}

/** Counts the breakpoints in the top bar, and opens their list. */
export function BreakpointsButton(): ReactNode {
  const { breakpoints } = useStore(breakpointState);
  const button = (
    <>
      <OctagonPause /> <span className="label">Breakpoints</span>
      {breakpoints.length > 0 && <span className="tag warn">{breakpoints.length}</span>}
    </>
  );
  return (
    <DialogButton title="Breakpoints" className="button quiet" button={button}>
      <ul className="breakpoints" aria-label="Breakpoints">
        {breakpoints.map((breakpoint) => (
          <Listed key={breakpoint.id} breakpoint={breakpoint} />
        ))}
      </ul>
      <NewBreakpoint />
    </DialogButton>
  );
}
