import { OctagonPause, Play, StepForward } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { type PauseFactsFragment as Pause, PausedAtDocument } from '../../generated/graphql.ts';
import { request } from '../api.ts';
import { titleOf } from '../format.ts';
import { useNow, useSettled } from '../hooks.ts';
import { go, runLink } from '../route.ts';
import { useStore } from '../store.ts';
import { Dialog } from '../ui/dialog.tsx';
import { ActionButton } from '../ui/form.tsx';
import { ResumeForm, resume } from './resume-form.tsx';
import { breakpointState, endingOf } from './state.ts';

const ARGS_SHOWN = 300;
/** A banner that has just moved may lie under a click that was meant for the one before it. */
const SETTLING_MS = 600;

const titleAt = ({ inFork, toolName }: Pause): string =>
  `${inFork ? 'A fork' : 'A live run'} is paused before ${toolName ?? 'a model call'}`;

/** The run's last checkpoint is asked for only now, since the paused call's own is written after the pause begins. */
async function showInRun(id: string, runId: string): Promise<void> {
  const { pause } = await request(PausedAtDocument, { id });
  go(runLink(runId, pause?.checkpoint?.id));
}

function PauseBanner({ pause, place, onOpen }: { pause: Pause; place: number; onOpen(): void }): ReactNode {
  const { id, toolName, args, inFork, run } = pause;
  const now = useNow(1000);
  const hasMoved = useSettled(String(place), SETTLING_MS) !== String(place);
  const whose = [run?.agentId && `Agent ${run.agentId}`, run?.sessionKey && `session ${run.sessionKey}`];
  return (
    <section className="pause line wrap" aria-label="Pause">
      <OctagonPause />
      <div className="grow">
        <p className="clip">
          <b role="alert">{titleAt(pause)}</b>{' '}
          {toolName && <span className="mono soft">{JSON.stringify(args ?? {}).slice(0, ARGS_SHOWN)}</span>}
        </p>
        {run && (
          <p className="clip soft">
            {whose.filter(Boolean).join(', ')}
            {whose.some(Boolean) && ': '}
            {titleOf(run)}
          </p>
        )}
      </div>
      <span className="number">{endingOf(pause, now)}</span>
      <span className="line wrap">
        {run && (
          <ActionButton className="button quiet" onClick={() => showInRun(id, run.id)}>
            Show in its run
          </ActionButton>
        )}
        <button type="button" className="button" onClick={onOpen}>
          {toolName ? 'Change or block…' : 'Add or edit…'}
        </button>
        {inFork && (
          <ActionButton disabled={hasMoved} onClick={() => resume({ pauseId: id, step: true })}>
            <StepForward /> Step
          </ActionButton>
        )}
        <ActionButton className="button primary" disabled={hasMoved} onClick={() => resume({ pauseId: id })}>
          <Play /> Continue
        </ActionButton>
      </span>
    </section>
  );
}

/** Every run that waits at a breakpoint, above whatever the user is looking at. */
export function PauseBanners(): ReactNode {
  const { pauses } = useStore(breakpointState);
  const [opened, setOpened] = useState<Pause>();
  // An open dialog outlasts its pause, to say that it has ended.
  const ended = pauses.some(({ id }) => id === opened?.id) ? undefined : opened;
  const close =
    ({ id }: Pause) =>
    (): void =>
      setOpened((last) => (last?.id === id ? undefined : last));
  return (
    <div className="pauses">
      {pauses.map((pause, place) => (
        <PauseBanner key={pause.id} pause={pause} place={place} onOpen={() => setOpened(pause)} />
      ))}
      {(ended ? [...pauses, ended] : pauses).map((pause) => (
        <Dialog key={pause.id} title={titleAt(pause)} isOpen={pause.id === opened?.id} onClose={close(pause)}>
          <ResumeForm pause={pause} hasEnded={pause === ended} onResumed={close(pause)} />
        </Dialog>
      ))}
    </div>
  );
}
